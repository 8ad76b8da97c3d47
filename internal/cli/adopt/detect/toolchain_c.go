package detect

import (
	"regexp"
	"strings"
)

func makefile(files tree) toolchain {
	t := toolchain{name: "make"}
	for _, t.file = range makefileNames() {
		if !files.has(t.file) {
			continue
		}
		content := files.text(t.file)
		for _, target := range []string{"lint", "check", "test"} {
			if regexp.MustCompile(`(?m)^([\w.-]+ +)*` + target + `( +[\w.-]+)* *:([^=]|$)`).MatchString(content) {
				t.steps = append(t.steps, Step{target, "make " + target})
			}
		}
		if len(t.steps) == 0 {
			t.steps = []Step{{"build", "make"}}
		}
		break
	}
	return t
}

var cmakeTests = lazyRegexp(`(?i)enable_testing|include *\( *CTest|add_subdirectory *\( *tests?\b`)
var cmakeTestOption = lazyRegexp(`(?i)option *\( *(\w*BUILD_TEST(?:S|ING)?|\w+_TESTS?)\s`)

// cmake builds in a folder that ignores itself, since new files would cost the gate its receipt.
func cmake(files tree, ciRunsCTest bool) toolchain {
	t := toolchain{name: "cmake", file: "CMakeLists.txt"}
	content := files.text(t.file)
	if !files.has(t.file) || !ciRunsCTest && !cmakeTests().MatchString(content) {
		return t
	}
	configure := "cmake -B build/gate"
	if found := cmakeTestOption().FindStringSubmatch(content); found != nil {
		configure += " -D" + found[1] + "=ON"
	}
	// One step, since a cached build would leave another worktree with nothing to test.
	t.steps = []Step{{"test", strings.Join([]string{"mkdir -p build/gate", "echo '*' > build/gate/.gitignore", configure,
		"cmake --build build/gate", "ctest --test-dir build/gate --output-on-failure --no-tests=error"}, " && ")}}
	return t
}

func meson(files tree) toolchain {
	t := toolchain{name: "meson", file: "meson.build"}
	if files.has(t.file) {
		t.steps = []Step{{"test", "meson setup build/gate && meson test -C build/gate"}}
	}
	return t
}

func autotools(files tree) toolchain {
	t := toolchain{name: "autotools", file: "configure.ac"}
	if files.has(t.file) && files.has("Makefile.am") {
		t.steps = []Step{{"test", "autoreconf -i && ./configure && make check"}}
	}
	return t
}
