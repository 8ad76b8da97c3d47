//go:build mage

// Slotkit turns ready cards into merged pull requests. Each of its commands takes --help.
package main

// These targets only launch the slotkit binary. They take no parameters, since Mage would read `pr --help` as a
// title, and import none of slotkit, since Mage's cache would serve one worktree's code to another.
//
// `mage init` copies this file into other repositories, so it keeps to the standard library, to syntax that an old
// go.mod allows, and to unexported names that start with slotkit. An import's name can clash with one of theirs too.

import (
	slotkitzip "archive/zip"
	slotkitsha256 "crypto/sha256"
	"fmt"
	slotkitfs "io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	slotkittime "time"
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

// Delegate gives a task to Codex and prints its answer, from a slot's session.
func Delegate() error { return slotkitExec("delegate") }

// Tell sends a message to a slot's session.
func Tell() error { return slotkitExec("tell") }

// Inbox serves the page on which you answer every slot's asks.
func Inbox() error { return slotkitExec("inbox") }

// Up opens slots in tmux, zellij or herdr, as cards become ready.
func Up() error { return slotkitExec("up") }

// Pause stops claiming and landing, in every clone.
func Pause() error { return slotkitExec("pause") }

// Resume goes on claiming and landing after a pause.
func Resume() error { return slotkitExec("resume") }

// Extend gives a card more working time, with a reason.
func Extend() error { return slotkitExec("extend") }

// Init renews slotkit's files here; on request it adds labels or a workflow, or removes slotkit.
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
	if err := os.Setenv("SLOTKIT_COMMAND", slotkitCommand()); err != nil {
		return err
	}
	return fmt.Errorf("cannot run %s; if it is a damaged build, delete it: %w", binary, syscall.Exec(binary, args, os.Environ()))
}

// slotkitCommand returns how Mage was started, for slotkit's hints. A shell puts the program that it starts in $_.
func slotkitCommand() string {
	if os.Getenv("SLOTKIT_SLOT") != "" { // a session passes on what started its slot
		return os.Getenv("SLOTKIT_COMMAND")
	}
	if _, err := exec.LookPath("mage"); err == nil && filepath.Base(os.Getenv("_")) != "go" {
		return "mage"
	}
	if module, _ := os.ReadFile("go.mod"); strings.Contains(strings.ReplaceAll(string(module), "\r", ""), "github.com/magefile/mage\n") {
		return "go tool mage"
	}
	return "mage"
}

// slotkitCheckSystem refuses Windows. It goes by the separator, since one more import could clash with a name in the
// repository's own magefiles.
func slotkitCheckSystem() error {
	if os.PathSeparator == '\\' {
		return fmt.Errorf("slotkit does not run on Windows itself: open this repository in WSL, and run it there")
	}
	return nil
}

// slotkitBinary returns the copy that a slot runs on, or else the build of this checkout's toolkit.
func slotkitBinary() (string, error) {
	if binary := os.Getenv("SLOTKIT_BIN"); binary != "" {
		path, err := exec.LookPath(binary)
		if err != nil {
			return "", fmt.Errorf("SLOTKIT_BIN names no program: unset it to build slotkit from source (%w)", err)
		}
		return path, nil
	}
	if slotkitIsModule(".slotkit") {
		return slotkitFromModule(".slotkit")
	}
	if archive, err := os.ReadFile(".slotkit/source.zip"); err == nil {
		return slotkitFromArchive(archive)
	}
	if _, err := os.Stat(".slotkit"); err != nil && slotkitIsModule(".") {
		return slotkitFromModule(".")
	}
	return "", fmt.Errorf("slotkit's source is not in .slotkit: restore that folder, or set SLOTKIT_BIN to a slotkit binary")
}

func slotkitIsModule(dir string) bool {
	module, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	return strings.Contains(string(module), "/slotkit")
}

// slotkitFromArchive checks the archive, and builds it if the user's cache has no build of it.
func slotkitFromArchive(archive []byte) (string, error) {
	checksum := fmt.Sprintf("%x", slotkitsha256.Sum256(archive))
	if manifest, _ := os.ReadFile(".slotkit/manifest.json"); !strings.Contains(string(manifest), `"`+checksum+`"`) {
		return "", fmt.Errorf(".slotkit/source.zip does not match the checksum in .slotkit/manifest.json, so it is not run: " +
			"restore both with `git checkout HEAD -- .slotkit`, or write them anew with `slotkit init`")
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("slotkit has no cache folder to be built into: %w", err)
	}
	binary := filepath.Join(cache, "slotkit", "builds", checksum, "slotkit")
	if _, err := os.Stat(binary); err == nil {
		return binary, nil
	}
	source, err := os.MkdirTemp("", "slotkit-source-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(source)
	if err := slotkitUnpack(string(archive), source); err != nil {
		return "", fmt.Errorf("unpack .slotkit/source.zip: %w", err)
	}
	if err := slotkitGo(source, "run", "-mod=readonly", "./internal/cli/adopt/install", binary).Run(); err != nil {
		return "", fmt.Errorf("slotkit was not built (%w). Its first build needs Go 1.26 and fetches modules: fix the error above, and try again", err)
	}
	return binary, nil
}

func slotkitUnpack(archive, dir string) error {
	files, err := slotkitzip.NewReader(strings.NewReader(archive), int64(len(archive)))
	if err != nil {
		return err
	}
	return slotkitfs.WalkDir(files, ".", func(name string, entry slotkitfs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(dir, name), 0o755)
		}
		content, err := slotkitfs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, name), content, 0o644)
	})
}

// slotkitFromModule builds a module into Go's cache. Go takes far longer to find a build up to date than slotkit takes
// to run, so its answer is remembered until a file changes.
func slotkitFromModule(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	cache, _ := os.UserCacheDir()
	memo := filepath.Join(cache, "slotkit", "builds", fmt.Sprintf("%x.memo", slotkitsha256.Sum256([]byte(dir))))
	module, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	canRemember := cache != "" && !strings.Contains(string(module), "=>") // a replaced module's files are elsewhere
	fingerprint := slotkitFingerprint(dir)
	if known, _ := os.ReadFile(memo); canRemember && strings.HasPrefix(string(known), fingerprint) {
		if binary, err := exec.LookPath(string(known[len(fingerprint):])); err == nil {
			return binary, nil
		}
	}
	progress := slotkittime.AfterFunc(slotkittime.Second, func() { fmt.Fprintln(os.Stderr, "slotkit: building the source in", dir) })
	defer progress.Stop()
	out, err := slotkitGo(dir, "tool", "-n", "slotkit").Output()
	if err != nil {
		return "", fmt.Errorf("build slotkit in %s: %w", dir, err)
	}
	binary := strings.TrimSpace(string(out))
	if canRemember && os.MkdirAll(filepath.Dir(memo), 0o755) == nil {
		_ = os.WriteFile(memo, []byte(fingerprint+binary), 0o644) // without it, the next command asks Go again
	}
	return binary, nil
}

// slotkitFingerprint changes with any file in a folder. It changes each day too, since Go drops from its cache what
// it has not been asked for lately.
func slotkitFingerprint(dir string) string {
	sum := slotkitsha256.New()
	fmt.Fprintln(sum, slotkittime.Now().YearDay())
	_ = filepath.WalkDir(dir+"/", func(path string, entry slotkitfs.DirEntry, err error) error { // Go reports what cannot be read
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == ".tools") {
			return filepath.SkipDir
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			fmt.Fprintln(sum, path, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return fmt.Sprintf("%x\n", sum.Sum(nil))
}

// slotkitGo returns a go command that the repository's own workspace and target system do not affect.
func slotkitGo(dir string, args ...string) *exec.Cmd {
	cmd := exec.Command("go", args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GOWORK=off", "GOOS=", "GOARCH=")
	cmd.Stderr = os.Stderr
	return cmd
}
