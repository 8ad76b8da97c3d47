package weblink

import (
	"regexp"
	"sync"
)

// failedCheck matches the line in which landing tells a card of a check: its name, its summary and its address.
var failedCheck = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)The check ".*" failed\..* (https?://\S+)$`) })

// FailedCheck returns the page of the first failed check that the reason for a card's return names, or "".
func FailedCheck(reason string) string {
	if found := failedCheck().FindStringSubmatch(reason); found != nil {
		return found[1]
	}
	return ""
}
