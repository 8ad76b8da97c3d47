package config

import (
	"regexp"
	"slices"
	"strings"
)

// Ignores reports whether land.ignore_checks lists a check. Only * is special, since the names of checks are full of
// brackets and slashes. The event that Gitea Actions adds to a name may be left out.
func (l Land) Ignores(check string) bool {
	return slices.ContainsFunc(l.IgnoreChecks, func(listed string) bool {
		pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(listed, "")), `\*`, ".*")
		whole := regexp.MustCompile(`^` + pattern + `$`)
		return whole.MatchString(check) || whole.MatchString(WithoutEvent(check))
	})
}

// WithoutEvent returns a check's name without the event that Gitea Actions adds to it.
func WithoutEvent(check string) string {
	for _, event := range []string{"push", "pull_request", "pull_request_target"} {
		if name, ok := strings.CutSuffix(check, " ("+event+")"); ok {
			return name
		}
	}
	return check
}
