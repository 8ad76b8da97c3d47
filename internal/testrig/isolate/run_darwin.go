package main

func run(command []string) (int, error) {
	return cannotRun, runUnisolated(command, "it takes Linux")
}
