package detect

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tasks is a project's own scripts or targets: for each name, the text of all that it runs or depends on.
type tasks map[string]string

var (
	checkName = lazyRegexp(`^(build|compile|tests?|unit|e2e|cover|coverage|check|verify|lint|vet|types|type-?check|tsc|fmt|format|prettier|docs?)([:._-][\w:.-]+)?$`)
	// endlessName matches the variants of a check that wait for a person.
	endlessName = lazyRegexp(`[:._-](watch|dev|serve|preview|open|ui|debug)([:._-]|$)`)
	shipping    = lazyRegexp(`(?i)(^|[^a-z])((pre|post)?(deploy|publish|release|install)|push|upload|sudo|goreleaser|gh-pages|` +
		`vercel|netlify|wrangler|rsync|scp|(kubectl|terraform) +apply|(npm|pnpm|yarn|bun) +(link|global|(i|add) +(-g|--global)))([^a-z]|$)`)
	// buildProfile matches "release" where it names a kind of build.
	buildProfile = lazyRegexp(`(?i)(--|=|(target|bin|build)/|--(config|configuration|profile) |-c )release\b`)
	taskWord     = lazyRegexp(`[\w.-][\w:.*-]*`)
)

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// checks lists the tasks that are named as a test, build, format, lint or doc command.
func (t tasks) checks() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool {
		return !checkName().MatchString(name) || endlessName().MatchString(name)
	})
}

// ships reports whether a task, or any that it names, looks as if it installs, publishes or deploys.
func (t tasks) ships(name string) bool {
	seen := map[string]bool{name: true}
	for waiting := []string{name}; len(waiting) > 0; waiting = waiting[1:] {
		body := buildProfile().ReplaceAllString(t[waiting[0]], " ")
		if shipping().MatchString(waiting[0] + "\n" + body) {
			return true
		}
		for _, other := range t.namedIn(body) {
			if !seen[other] {
				seen[other] = true
				waiting = append(waiting, other)
			}
		}
	}
	return false
}

// namedIn lists the tasks that a text names, also by a pattern such as "build:*".
func (t tasks) namedIn(body string) (names []string) {
	for _, word := range taskWord().FindAllString(body, -1) {
		word = strings.TrimPrefix(word, "npm:") // as concurrently writes it
		prefix, _, isPattern := strings.Cut(word, "*")
		if _, defined := t[word]; defined {
			names = append(names, word)
		} else if isPattern {
			for name := range t {
				if strings.HasPrefix(name, prefix) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}
