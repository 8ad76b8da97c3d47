package changelog

import (
	"slices"
	"testing"
)

func TestWhatAMessageReverts(t *testing.T) {
	first, second := mention{commit: "abc1234"}, mention{commit: "def5678"}
	merge := mention{commit: "abc1234", mainline: "def5678"}
	for message, want := range map[string][]mention{
		"Revert \"A\"\n\nThis reverts commit abc1234.":                                                {first},
		"Reapply \"A\"\r\n\r\nThis reverts commit ABC1234 \r\n":                                       {first},
		"This reverts commit abc1234 (A (#1), 2026-01-02).":                                           {first},
		"This reverts commit abc1234, reversing\nchanges made to def5678.":                            {merge},
		"This reverts commit abc1234 (A, 2026-01-02), reversing\nchanges made to def5678 (B, 2026-01": {merge},
		"This reverts commit abc1234 because it is slow.":                                             {first},
		"This reverts commit abc1234.\nThis reverts commit def5678.":                                  {first, second},
		"This reverts commits abc1234 and\ndef5678.":                                                  {first, second},
		"B (#2)\n\n* Revert \"A\"\n\nThis reverts commit abc1234.\n\n* More":                          {first},
		"Squashed commit of the following:\n\ncommit 1\n\n    This reverts commit abc1234.":           {first},
		"revert abc1234 (#3)\n\nrevert Revert \"A\"\n\nThis reverts commit def5678.":                  {first},
		"- Reverts #1, #2 and Team/App#3.":                                                            {{pull: 1}, {pull: 2}, {pull: 3}},
		"Reverts https://forge.test/team/app/pull/4":                                                  {{pull: 4}},

		"Reverts other/app#1":                                   nil,
		"Reverts am/app#1":                                      nil,
		"Reverts https://forge.test/other/app/pull/4":           nil,
		"Reverts #1 in part":                                    nil,
		"It never Reverts #1":                                   nil,
		"revert added":                                          nil,
		"This reverts commit abc1234 (partly).":                 nil,
		"Git says: This reverts commit abc1234.":                nil,
		"> This reverts commit abc1234.":                        nil,
		"> They wrote:\nReverts #1":                             nil,
		"```\nReverts #1\n```":                                  nil,
		"Log:\n\n    This reverts commit abc1234.":              nil,
		"Say <!--\nReverts #1\n--> why":                         nil,
		"<blockquote>\n\nReverts #1\n\n</blockquote>":           nil,
		"<blockquote>\n\nA bump\n\n</blockquote>\n\nReverts #1": {{pull: 1}},
	} {
		if got := mentionsIn(message, "https://forge.test/team/app"); !slices.Equal(got, want) {
			t.Errorf("%q reverts %v, want %v", message, got, want)
		}
	}
}
