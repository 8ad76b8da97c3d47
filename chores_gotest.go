//go:build mage

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// goTest runs go test in a pid namespace. All packages share it, so that no two tests have the same pid. It leaves vet
// to Lint, and runs more tests at once than there are cores, since many mostly wait.
func goTest(args ...string) error {
	isolate := []string{"run", "./internal/testrig/isolate"}
	test := []string{"go", "test", "-count=1", "-timeout=1h", "-vet=off", fmt.Sprint("-parallel=", 2*runtime.NumCPU())}
	return chore("go", slices.Concat(isolate, test, args)...).Run()
}

// testTagged runs the tests that only exist under a build tag, and leaves out those that `mage test` runs.
func testTagged(tag string, run *string, flags ...string) error {
	var pattern, subtests string
	if run != nil {
		pattern, subtests, _ = strings.Cut(*run, "/")
	}
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("-run: %w", err)
	}
	packages, names, err := taggedTests(tag, wanted)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		return fmt.Errorf("no test with the %s build tag matches %q", tag, pattern)
	}
	return testOffline(tag, slices.Concat(flags, []string{"-run=^(" + strings.Join(names, "|") + ")$/" + subtests}, packages)...)
}

// taggedTests lists the wanted tests in the files that the tag adds, and their packages.
func taggedTests(tag string, wanted *regexp.Regexp) (packages, names []string, err error) {
	plain, err := testFiles("")
	if err != nil {
		return nil, nil, err
	}
	all, err := testFiles(tag)
	if err != nil {
		return nil, nil, err
	}
	declaration := regexp.MustCompile(`(?m)^func (Test\w*)\(\w+ \*testing\.T\)`)
	for _, file := range slices.DeleteFunc(all, func(file string) bool { return slices.Contains(plain, file) }) {
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, nil, err
		}
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			if wanted.MatchString(match[1]) {
				packages = append(packages, filepath.Dir(file))
				names = append(names, match[1])
			}
		}
	}
	return slices.Compact(packages), names, nil
}

func testFiles(tag string) ([]string, error) {
	const each = `{{$.Dir}}/{{.}}{{"\n"}}{{end}}`
	list := exec.Command("go", "list", "-tags="+tag, "-f={{range .TestGoFiles}}"+each+"{{range .XTestGoFiles}}"+each, "./...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' }), err
}

// testOffline installs a tag's programs and runs go test, with each package in a network namespace that has only
// loopback. What the tests build themselves is built first, while modules can still be fetched.
func testOffline(tag string, args ...string) error {
	if err := install(tag); err != nil {
		return err
	}
	if err := errors.Join(chore("go", "mod", "download").Run(), chore("go", "build", "-o", os.DevNull, "tool").Run()); err != nil {
		return err
	}
	return goTest(append([]string{"-tags=" + tag, "-exec=" + loopbackOnly()}, args...)...)
}

// loopbackOnly returns the prefix that takes a command off the network, or "" where that cannot be done.
func loopbackOnly() string {
	for _, unshare := range []string{"unshare --net", "unshare --net --map-root-user"} {
		prefix := unshare + ` sh -c 'ip link set lo up && exec "$@"' sh`
		if exec.Command("sh", "-c", prefix+" true").Run() == nil {
			return prefix
		}
	}
	fmt.Fprintln(os.Stderr, "No network namespace (it takes Linux, unshare and ip): the tests run on this machine's network.")
	return ""
}
