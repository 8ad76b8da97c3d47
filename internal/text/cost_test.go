package text

import "testing"

func TestCostNamesOnlyWhatWasSpent(t *testing.T) {
	for _, c := range []struct {
		dollars float64
		tokens  int64
		want    string
	}{
		{0, 0, ""}, {1.2, 0, "$1.20"}, {0, 1, "1 token"}, {0, 999, "999 tokens"}, {0, 1100, "1.1k tokens"},
		{0, 999_949, "999.9k tokens"}, {0, 999_950, "1.0M tokens"}, {1.2, 34_000, "$1.20 + 34.0k tokens"},
	} {
		if got := Cost(c.dollars, c.tokens); got != c.want {
			t.Errorf("Cost(%g, %d) = %q, want %q", c.dollars, c.tokens, got, c.want)
		}
	}
}
