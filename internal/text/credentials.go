package text

import "strings"

// HideCredentials blanks the user and password of each URL in s.
func HideCredentials(s string) string {
	parts := strings.Split(s, "://")
	for i, part := range parts[1:] {
		authority := part[:strings.IndexAny(part+"/", "/ \n")]
		if at := strings.LastIndex(authority, "@"); at >= 0 {
			parts[i+1] = "***" + part[at:]
		}
	}
	return strings.Join(parts, "://")
}
