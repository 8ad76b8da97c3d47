package detect

import (
	"slices"
	"strings"
)

// The words by which jobs, steps and matrix values are named.
const (
	testWords = "test tests testing unit unittest unittests spec specs pytest phpunit rspec jest vitest mocha tox nox testsuite"

	// plainWords say nothing that sets a job apart from the main one.
	plainWords = testWords + ` ci cicd cd build builds main check checks verify validate suite all run default full core and with on of the
		linux ubuntu unix posix macos mac osx os matrix latest stable lts current supported pr pull request push workflow pipeline job
		go golang node nodejs js javascript python py ruby mri cruby rust cargo java jdk openjdk temurin hotspot jvm maven mvn gradle php dotnet net mix elixir cmake make
		x amd`

	// sideWords name work that is never the main suite.
	sideWords = `fuzz fuzzing fuzzer cifuzz miri loom kani bench benches benchmark benchmarks benchmarking perf performance profile codspeed
		e2e endtoend browser browsers playwright cypress selenium browserstack saucelabs visual smoke acceptance conformance conform
		downstream external ecosystem thirdparty upstream example examples sample samples demo
		doc docs documentation website site book mutation mutants infection stress soak flaky
		sanitizer sanitizers sanitize asan tsan msan ubsan valgrind scanbuild
		cross qemu wasm wasi emscripten android ios freebsd openbsd netbsd bsd solaris illumos mingw cygwin msys
		docker redistribute packaging wheel wheels sdist phar snap brew nix`

	// variantWords name the suite under unusual conditions, or a part of it.
	variantWords = `msrv minrust minver min minimal minimum lowest oldest old legacy unsupported compat compatibility
		nightly beta alpha rc ea dev devel head tip gotip edge canary next master preview prerelease pre unstable experimental
		pypy jruby truffleruby graalvm graalpy openj bun deno electron musl alpine
		coverage cover cov codecov coveralls integration functional system slow extended extra`

	// checkWords name checks that run no tests.
	checkWords = "lint linter linting style format fmt rustfmt clippy types type typing typecheck typescript mypy pyright phpstan psalm rubocop audit"
)

var (
	wordPattern = lazyRegexp(`e2e|E2E|[A-Z]?[a-z]+|[A-Z]+`)
	placeholder = lazyRegexp(`(?s)\$\{\{.*?\}\}`)
	phrase      = lazyRegexp(`(?i)continuous[ _-]integration|end[ _-]to[ _-]end|third[ _-]party|cross[ _-]platform|macos|pypy|jruby|javascript|typescript|(free|open|net)bsd|phpunit|rspec`)
)

// words are the lower-case words of a name.
type words []string

func wordsOf(name string) words {
	name = phrase().ReplaceAllStringFunc(placeholder().ReplaceAllString(name, " "), func(found string) string {
		found = strings.ToLower(strings.NewReplacer(" ", "", "_", "", "-", "").Replace(found))
		if oneOf(found, "continuousintegration crossplatform") {
			found = "ci"
		}
		return " " + found + " "
	})
	var all words
	for _, word := range wordPattern().FindAllString(name, -1) {
		word = strings.ToLower(word)
		if rest, isGlued := strings.CutPrefix(word, "test"); isGlued && !oneOf(word, testWords) { // as in testandroid
			all = append(all, "test")
			word = rest
		}
		all = append(all, word)
	}
	return all
}

// first returns the first word that is in a list, or "".
func (w words) first(list string) string {
	if i := slices.IndexFunc(w, func(word string) bool { return oneOf(word, list) }); i >= 0 {
		return w[i]
	}
	return ""
}

func (w words) has(list string) bool { return w.first(list) != "" }

// without returns the words that are not in a list.
func (w words) without(list string) words {
	return slices.DeleteFunc(slices.Clone(w), func(word string) bool { return oneOf(word, list) })
}

// oneOf reports whether a word is in a list that is separated by white space.
func oneOf(word, list string) bool {
	for listed := range strings.FieldsSeq(list) {
		if listed == word {
			return true
		}
	}
	return false
}
