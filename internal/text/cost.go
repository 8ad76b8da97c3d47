package text

import "fmt"

// Cost gives what was spent, in US dollars, in tokens or in both: "$1.20 + 34.0k tokens". It is empty for nothing.
func Cost(dollars float64, tokens int64) string {
	switch {
	case dollars > 0 && tokens > 0:
		return fmt.Sprintf("$%.2f + %s", dollars, countTokens(tokens))
	case dollars > 0:
		return fmt.Sprintf("$%.2f", dollars)
	case tokens > 0:
		return countTokens(tokens)
	}
	return ""
}

func countTokens(tokens int64) string {
	switch {
	case tokens < 1000:
		return Count(int(tokens), "token")
	case tokens < 999_950: // which would round to 1000.0k
		return fmt.Sprintf("%.1fk tokens", float64(tokens)/1e3)
	}
	return fmt.Sprintf("%.1fM tokens", float64(tokens)/1e6)
}
