package shellscript

import (
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

var nameWord = lazyRegexp(`[A-Z]?[a-z]+|[A-Z]+|e2e`)

// wordsOf splits the name of a task or a script into lower-case words.
func wordsOf(name string) []string {
	name = strings.ReplaceAll(unknownText().ReplaceAllString(name, ""), "e2e", "-test-")
	return strings.Fields(strings.ToLower(strings.Join(nameWord().FindAllString(name, -1), " ")))
}

// isTestWord also takes compounds such as richtest.
func isTestWord(word string) bool {
	return cmdline.OneOf(word, testWords) || matchesAny("?*test ?*tests", word) && !cmdline.OneOf(word, falseTestWords)
}

func hasTestWord(name string) bool { return slices.ContainsFunc(wordsOf(name), isTestWord) }

func hasWord(name, list string) bool {
	return slices.ContainsFunc(wordsOf(name), func(word string) bool { return cmdline.OneOf(word, list) })
}

const (
	testWords      = "test tests testing spec specs unit testsuite testall phpunit rspec jest mocha integration"
	falseTestWords = "latest attest attests contest contests protest fastest greatest shortest strictest lightest smartest pretest posttest notest notests"
	otherWords     = `lint linter linting fmt format formatting style types typecheck typing type mypy pyright tsc dts tsd eslint prettier rubocop flake ruff
		clippy vet docs build compile generate gen install setup prepare deps clean download fetch upload report
		bench benchmark benchmarks size spelling license licenses package packaging pkg dist release publish deploy list matrix commit
		server serve`
)

// namesTests reports whether a task or a script is named as one that runs tests: test:unit is, and test:lint is not.
func namesTests(name string) bool {
	base := path.Base(name)
	if words := wordsOf(base); slices.Contains(words, "and") || slices.Contains(words, "with") { // as in build-and-test
		return hasTestWord(base)
	}
	if namesOtherWork(base) {
		return false
	}
	return hasTestWord(base) || hasWord(path.Dir(name), "test tests spec") && hasWord(base, "run runner index all main suite")
}

func namesOtherWork(name string) bool { return hasWord(path.Base(name), otherWords) }

func startsWith(name, list string) bool {
	words := wordsOf(path.Base(name))
	return len(words) > 0 && cmdline.OneOf(words[0], list) && !hasWord(path.Base(name), "dry dryrun check test tests lint verify validate diff")
}

// namesWholeCheck reports whether a task or a script has one of the usual names for all that CI runs.
func namesWholeCheck(name string) bool {
	return matchesAny("ci ci.sh cibuild cibuild.sh ci-flow", path.Base(name))
}

func namesRewrite(name string) bool {
	return startsWith(name, "fmt format fix") || hasWord(name, "fix autocorrect") && !hasTestWord(name)
}

// namesPackageInstall is for names such as ubuntu-install-packages.
func namesPackageInstall(name string) bool {
	base := path.Base(name)
	return hasWord(base, "install") && hasWord(base, "packages deps dependencies tools requirements") && !hasTestWord(base)
}

func namesShipping(name string) bool { return startsWith(name, "deploy publish upload push") }

func namesRelease(name string) bool {
	return matchesAny("release release:* release.*", path.Base(name)) && path.Ext(name) != ".t" && !hasTestWord(name)
}

func namesInstall(name string) bool { return startsWith(name, "install uninstall reinstall") }
