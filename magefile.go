//go:build mage

// Slotkit turns ready cards into merged pull requests. Each of its commands takes --help.
package main

// These targets only launch the slotkit binary. They take no parameters, since Mage would read `pr --help` as a
// title, and import none of slotkit, since Mage's cache would serve one worktree's code to another.
//
// `mage init` copies this file into other repositories, so it keeps to the standard library, to syntax that an old
// go.mod allows, and to unexported names that start with slotkit.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// Slot works through the ready cards in this terminal, one fresh session each.
func Slot() error { return slotkitExec("slot") }

// EndSession ends this slot's session, so that the next one starts (also: end-session).
func EndSession() error { return slotkitExec("end-session") }

// Card adds, lists, shows, claims and changes cards.
func Card() error { return slotkitExec("card") }

// Gate runs the local checks and leaves a receipt for this tree.
func Gate() error { return slotkitExec("gate") }

// PR opens the card's pull request, waits for its checks and hands it off.
func PR() error { return slotkitExec("pr") }

// Land merges the pull requests that were handed off.
func Land() error { return slotkitExec("land") }

// Changelog prints the release notes of merged pull requests.
func Changelog() error { return slotkitExec("changelog") }

// Plan starts or approves a card's spec.
func Plan() error { return slotkitExec("plan") }

// PlanCheck says whether a plan is still fresh, and its rules tested (also: plan-check).
func PlanCheck() error { return slotkitExec("plan-check") }

// Status shows what each slot is doing and which needs you.
func Status() error { return slotkitExec("status") }

// Report says what landed, what waits and what failed, and what it cost.
func Report() error { return slotkitExec("report") }

// Asks lists the questions and permissions that wait for you.
func Asks() error { return slotkitExec("asks") }

// Answer allows, denies or replies to an ask.
func Answer() error { return slotkitExec("answer") }

// Ask has you verify or decide something, from a slot's session.
func Ask() error { return slotkitExec("ask") }

// Tell sends a message to a slot's session.
func Tell() error { return slotkitExec("tell") }

// Inbox serves the page on which you answer every slot's asks.
func Inbox() error { return slotkitExec("inbox") }

// Up opens slots in tmux or zellij, as cards become ready.
func Up() error { return slotkitExec("up") }

// Pause stops claiming and landing, in every clone.
func Pause() error { return slotkitExec("pause") }

// Resume goes on claiming and landing after a pause.
func Resume() error { return slotkitExec("resume") }

// Extend gives a card more working time, with a reason.
func Extend() error { return slotkitExec("extend") }

// Init renews slotkit's files here, and on request adds labels or a workflow.
func Init() error { return slotkitExec("init") }

// Doctor checks all that a slot needs, and says how to fix it.
func Doctor() error { return slotkitExec("doctor") }

// Demo shows three slots at work in a scratch repository, with no account.
func Demo() error { return slotkitExec("demo") }

// A target's name cannot hold a hyphen. Mage's answer is the Aliases variable, but a package has only one, and it
// belongs to the repository's own magefile.
func init() {
	if len(os.Args) > 1 && (slotkitNames(os.Args[1], "end-session") || slotkitNames(os.Args[1], "plan-check")) {
		os.Args[1] = strings.ReplaceAll(os.Args[1], "-", "")
	}
}

// slotkitNames reports whether a word on the command line names the command. A target starts with slotkit where the
// repository has one of its own by that name.
func slotkitNames(word, command string) bool {
	word = strings.TrimPrefix(strings.ToLower(word), "slotkit")
	return word == command || word == strings.ReplaceAll(command, "-", "")
}

// slotkitExec replaces this process with the binary, which gets every word after the target's name. As a child, it
// would be abandoned by Mage five seconds after Ctrl-C.
func slotkitExec(command string) error {
	if err := slotkitCheckSystem(); err != nil {
		return err
	}
	binary, err := slotkitBinary()
	if err != nil {
		return err
	}
	args := []string{binary, command}
	for i := 1; i < len(os.Args); i++ {
		if slotkitNames(os.Args[i], command) {
			args = append(args, os.Args[i+1:]...)
			break
		}
	}
	return fmt.Errorf("run %s: %w", binary, syscall.Exec(binary, args, os.Environ()))
}

// slotkitCheckSystem refuses Windows. It goes by the separator, since one more import could clash with a name in the
// repository's own magefiles.
func slotkitCheckSystem() error {
	if os.PathSeparator == '\\' {
		return fmt.Errorf("slotkit does not run on Windows itself: open this repository in WSL, and run it there")
	}
	return nil
}

// slotkitSource returns the folder of slotkit's module, or "" when this checkout has none.
func slotkitSource() string {
	for _, dir := range []string{".slotkit", "."} {
		if module, _ := os.ReadFile(filepath.Join(dir, "go.mod")); strings.Contains(string(module), "/slotkit") {
			path, _ := filepath.Abs(dir)
			return path
		}
	}
	return ""
}

// slotkitBinary returns the copy that a slot runs on, or else builds the source into Go's cache.
func slotkitBinary() (string, error) {
	if binary := os.Getenv("SLOTKIT_BIN"); binary != "" {
		path, err := exec.LookPath(binary)
		if err != nil {
			return "", fmt.Errorf("SLOTKIT_BIN names no program: unset it to build slotkit from source (%w)", err)
		}
		return path, nil
	}
	source := slotkitSource()
	if source == "" {
		return "", fmt.Errorf("slotkit's source is not in .slotkit: restore that folder, or set SLOTKIT_BIN to a slotkit binary")
	}
	build := exec.Command("go", "-C", source, "tool", "-n", "slotkit")
	build.Env, build.Stderr = append(os.Environ(), "GOWORK=off"), os.Stderr
	path, err := build.Output()
	if err != nil {
		return "", fmt.Errorf("build slotkit in %s: %w", source, err)
	}
	return strings.TrimSpace(string(path)), nil
}
