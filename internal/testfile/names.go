package testfile

// Names returns the tests and helpers that the lines declare, as NameAt spells them. A name that is declared twice is
// listed twice.
func Names(lines []string) (names []string) {
	for _, line := range lines {
		if name := declared(line); name != "" {
			names = append(names, name)
		}
	}
	return names
}
