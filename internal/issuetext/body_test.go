package issuetext

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

const repo = "https://github.com/acme/shop"

func body(text string) Body { return Body{Text: text, URL: repo + "/issues/50", Number: 50} }

// blockerForms holds texts by the blockers that they name.
var blockerForms = map[string][]string{
	"[2]": {
		"Blocked by #2", "blocked-by: #2", "Blocked by#2", "blocked_by: [#2]", "Blocked on #2.", "Depends on #2", "Depends-On: #2",
		"Requires #2", "Needs #2 first", "Waiting on #2", "Waiting for PR #2", "Prerequisite: #2", "Dependencies: #2", "Blocker: #2",
		"After #2", "Do this after #2 lands", "Cannot start until #2 is merged", "#2 must land first.", "#2 blocks this",
		"Blocked by issue #2", "Blocked by issue#2", "Blocked by GH-2", "Blocked by !2", "Blocked by Acme/Shop#2",
		"Blocked by " + repo + "/issues/2.", "Blocked by <" + repo + "/pull/2/files>", "Blocked by " + repo + "/issues/2#issuecomment-9",
		"Blocked by [the API](" + repo + "/issues/2)", "Blocked by [#2](../issues/2)", "[Blocked by #2](" + repo + "/issues/2)",
		"**Blocked by:** #2", "**Depends on**: **#2**", "_Blocked by #2_", "> [!NOTE]\n> Blocked by #2", "⛔ Blocked by #2", ":no_entry: Blocked by #2",
		"Add the form. It is blocked by #2, sadly.", "Add the form (depends on #2), like #7", "This depends on the API (#2).",
		"Requires the API from #2", "Blocked by the API work in #2", "Blocked by the fix in #2", "The form is blocked by\n#2", "#50 is blocked by #2",
		"Blocked by #2. See also #7", "Blocked by #2. Then #7 and #8 can start.", "Blocked by #2, see also #7", "Blocked by #2 (split from #7)", "Blocked by #2, blocks #7 and #8",
		"Blocked by #2; related to #7", "Blocked by #2, which replaced #7", "Blocked by #2 and should reuse the code from #7",
		"Blocked by #2\n\n#7 is related", "Blocked by #2\nBlocks #7", "Blocked by ~~#1~~ #2", "Takes ~3 days, blocked by #2, then ~1 more",
		"Blocked by <!-- a number --> #2", "Blocks #7, depends on #2", "Not urgent, blocked by #2",
		"## Blocked by\n\n- [ ] #2", "## Blocked by\n\n- [x] #2", "## Blocked by\n\n- The API (#2)", "### Depends on\r\n\r\n#2\r\n\r\n### Notes\r\n\r\n#7",
		"Blocked by\n---\n\n1. #2: the API, like #7", "## Blocked by\n- #2\n  - found in #7\n\nSee #8 for more.", "## Blocked by\n- ~~#1 the schema~~\n- #2",
		"## Blocked by\n- [x] design review\n- [ ] #2", "## Blocked by\nThese must land.\n\n- #2", "## 3. Dependencies (if any)\n- Go 1.22\n- #2",
		"## Dependencies\n- Blocked by: #2\n- Blocks: #7", "## Dependencies\n### Blocked by\n- #2\n### Blocks\n- #7", "## Dependencies\n- #2\n\n**Blocks**\n- #7",
		"## Dependencies\n- Blocks:\n  - #7\n- Needs:\n  - #2", "- Blocked by:\n  - #2\n- Related:\n  - #7", "Blocked by:\n- #2\n\nSteps:\n- #7",
		"| Size | S |\n|--|--|\n| Blocked by | #2 |\n| Parent | #7 |", "| Size | Depends on | Parent |\n|--|--|--|\n| S | #2 | #7 |",
		"#7\nblocked by #2", "Urgent: no\nblocked by #2", "Cannot be done before #2", "Blocked by #2, the parent is #7", "Awaiting #2",
		"### What does this depend on?\n\n#2", "## Risks and dependencies\n- #2\n- slow, like #7",
		"<details><summary>Blocked by</summary>\n\n- #2\n</details>", "```\nnever closed\n\nBlocked by #2", "<!-- never closed\n\nBlocked by #2",
		"This task depends on the API work in #2", "Add it. Depends on the API work in #2.", "Blocked by #2. Also #7 is related.",
		"### Is this blocked by anything?\n\nYes, #2", "### Any dependencies?\n\nYes, the API in #2", "Status: blocked (see #2)",
		"**Status:** Blocked\n**Blocked by:** #2", "| Status | Blocked - #2 |", "Once #2 is merged, add the button.", "Implement once #2 lands",
		"Add the button after PR #2 has been merged.", "See #7. Add it once #2 lands.", "Only start when #2 is closed", "Pending #2", "On hold pending #2", "Builds on #2",
		"## Blocked by\nParallel builds (#2)", "## Blocked by\n- False positives in #2", "Blocked by: previously agreed API, #2",
		"Depends on #2 (optional fields)", "Depends on #2 (not optional)", "Depends on #2 and #7 (optional)", "Was blocked by #2, and still is",
		"Was blocked by #1, now blocked by #2", "## Dependencies\n- #2 needs review\n- #7 is blocked by this", "## Blockers\n_Add the API (#2)_",
	},
	"[1 2]": {
		"Blocked by #1, #2", "Blocked by #1 #2", "Blocked by #2 & #1", "Blocked by #1, and #2", "Blocked by #1 - #2", "Blocked by #1,\n#2",
		"Blocked by #1\n#2", "Blocked by #1\n- #2", "Blocked by: - #1 - #2", "- Blocked by #1\n- #2", "Blocked by #1/#2", "Blocked by issues #1 and #2",
		"**Blocked by two, both real:** #1, #2", "Blocked by #1 (the schema, needs review) and #2 (the API)", "Blocked by #1 and depends on #2",
		"Depends on #1 for the schema and #2 for the API", "Blocked by the schema (#1) and the API (#2)", "Blocked by #1, which adds it, and #2",
		"## Blocked by\n\n- #1 (the schema)\n- #2 (the API)", "**Blocked by**\r\n* #1 — schema\r\n\r\n* #2 — API\r\n", "## Blockers\n- Backend:\n  - #1\n  - #2",
		"This depends on the following issues:\n\n- Schema: #1\n- API: #2", "## Prerequisites\n\n| Issue | Why |\n|---|---|\n| #1 | schema |\n| #2 | see #7 |",
		"## Blocked by\n\nWhat | Issue\n--- | ---\nSchema | #1\nAPI | #2", "## Blockers / dependencies\n#1\n#2", "Blocked by #1\n\nBlocked by #2",
		"Blocked by #1 as well as #2", "Depends on #1, as well as the API (#2)", "Blocked by #1 (done) along with #2", "Depends on #1. Also #2.",
		"Depends on #1.\nAnd on #2.", "## Blocked by\n- #1. Also #2", "Start when #1 and #2 are merged", "Previously blocked by #1, now by #2",
	},
}

func TestBlockersAsPeopleWriteThem(t *testing.T) {
	for want, texts := range blockerForms {
		for _, text := range texts {
			if w := body(text).Read(); fmt.Sprint(w.Blockers) != want || w.Unread != nil || w.Tasks != nil {
				t.Errorf("%q: got %+v, want %s", text, w, want)
			}
		}
	}
}

var harmlessTexts = []string{
	"Blocked by: none", "Blocked by nothing.", "Depends on: N/A", "Blocked by: -", "Blocked by:", "Blockers: none known, but see #7", "No blockers.",
	"### Blocked by\n\n_No response_\n\n### Notes\n\n#7", "## Blocked by\n\nNone - can start immediately", "## Blocked by\n\n- None (#7 is related)",
	"## Blocked by\n\n## Steps\n- one", "## Blocked by\n\n- \n- [ ] \n", "**Blocked by:**\n**Priority:** high", "- Blocked by:\n- Size: small",
	"## Blocked by\n<!-- like\n- #2 -->\n", "<!-- Blocked by #2 -->", "`Blocked by #2`", "```\nBlocked by #2\n```", "Log:\n\n    blocked by #2",
	"~~~ depends on #2\nBlocked by: x\n~~~", "<pre>Blocked by #2</pre>", "~~Blocked by #2~~", "~~Blocked by the API~~", "Blocked by: ~~the API~~ done",
	"Blocked by <del>#2</del>", "## Blocked by\n- ~~#2~~ done", "## Blocked by\n- ~the API~", "## ~~Blocked by~~\n- #2", "Blocked by ~~other/repo#2~~",
	"Not blocked by #2", "This is no longer blocked by #2", "It doesn’t depend on #2", "This is not\nblocked by #2", "Unblocked by #2",
	"Blocks #4", "Blocking: #4", "Required by #4", "Blocker for #4", "Dependency of #4", "#7 depends on #4", "#7 is blocked by #4", "#7 depends on this",
	"## Blocks\n- [ ] #4", "## Related\n- [ ] #4", "Part of #1.", "## Blocked by\n\nDeferred from #1.", "See #2", "| Issue | Depends on |\n|--|--|\n| #7 | #4 |",
	"The result depends on the locale.", "The result depends on the locale (#7).", "This depends on the locale", "The result\ndepends on the locale",
	"Depends on how the user sets it up.", "Requests are blocked by the firewall that #7 added.", "Error: blocked by CORS policy", "net::ERR_BLOCKED_BY_CLIENT",
	"Needs a test like the one in #7", "Requires Go 1.22", "Requires: UTF-8", "Needs 2 tests", "It needs #1a2b3c as its colour", "3. Wait for the page",
	"It broke after #7", "Before:\n\nslow\n\nAfter:\n\nfast, as #7 asks", "## Dependencies\n- lodash 4\n- Node 20", "Update the dependencies, as in #7",
	"### Prerequisites\n- [ ] I have searched the existing issues", "## Blocked by\n- [x] other/repo#2", "Blocked users cannot log in",
	"Must be done before #4", "After #7 was merged it crashes", "It is blocked by the firewall.", "Blocked by default, popups need a click.",
	"Requires H-264", "## What depends on this\n- #7", "## Update dependencies\n- Bump lodash (#7)", "- [ ] Update #4", "- [ ] Do step #1\n- [ ] Do step #2",
	"- [x] #4", "- #4", "- [ ] #50", "- [ ] ~~#4~~", "- [ ] Works like #4", "- [ ] The crash from #4 is gone", "- [ ] #4 no longer happens", "- [ ] Close #4",
	"- [ ] Add a test (see #4)", "## Acceptance criteria\n- [ ] Login works again (#4)", "- [ ] #1\n\nPart of #1.", "```\n- [ ] #4\n```",
	"## Dependencies\n\n#2 depends on this one.", "## Blocked by\n- #2 depends on this", "## Dependencies\n\nCan be done in parallel with #2",
	"Previously blocked by #2", "Was blocked by #2, now unblocked.", "## Blockers\nPreviously blocked by #2", "Soft dependency on #2, not blocking",
	"Depends on #2 (optional, not a blocker)", "## Dependencies\n- #2 - nice to have", "### Prerequisites\n- [x] I have read the pinned issue #2",
	"Blocked: false", "## Blockers\nn.a.", "## Blockers\nAll resolved.", "## Blockers\n\n_List any issues that block this one_", "## Blockers\n*e.g. #12*",
	"Waiting on the lock takes 5 seconds.", "Blocked by CORS policy: No header is present", "### Is this blocked by anything?\n\nNo",
	"### Does it depend on the browser?\n\nYes", "Status: blocked / ready", "The API returns status: blocked", "When #7 happens, it crashes",
	"#7 can start once #4 lands", "It broke once #7 was merged", "| API | Pending | #7 |", "- [ ] The crash (#4) is gone", "## Known issues\n- #4",
	"Children can read it:\n- #4", "## Tasks\n- Reproduce #4", "## Sub-issues\n- ~~#4~~\n\n## Notes\n- #7",
}

func TestWhatHoldsNoCard(t *testing.T) {
	for _, text := range harmlessTexts {
		if w := body(text).Read(); w.Blockers != nil || w.Tasks != nil || w.Unread != nil {
			t.Errorf("%q: got %+v", text, w)
		}
	}
}

func TestALineThatCannotBeReadIsReturned(t *testing.T) {
	for _, text := range []string{ // the last line of each
		"Blocked by: the API work", "Blocked by the API work", "Blocked by 12", "Blocked by JIRA-7", "Depends on the API work", "Waiting on design",
		"Add it.\r\n\r\n**Depends on:** TBD", "This is blocked by the API work.", "Status: blocked on legal", "Blocked by `#4`", "Blocked by #0",
		"Blocked: waiting for legal",
		"Blocked by other/repo#4", "It needs https://github.com/acme/other/issues/4", "Depends on [#4](https://example.test/acme/shop/issues/4)",
		"Blocked by #1, 2", "Blocked by #1 and JIRA-7", "Blocked by #1 and the API work", "Blocked by #1-#3", "Blocked by #1 to #3",
		"Blocked by the API work, see #7", "Requires JIRA-7", "The form needs issue 12", "Dependencies: 12", "Prerequisites: the schema must land",
		"## Blocked by\n- #1\n- the API", "### Blocked by\n\nThe API team", "## Dependencies\n- PROJ-12", "Blocked by:\n- [ ] design review",
		"## Blocked by\n| What |\n|--|\n| the API |", "- [ ] other/repo#4",
		"**Status:** Blocked", "Size: S | Status: blocked (legal)", "### Is this blocked by anything?\n\nYes, the API", "## Blockers\n_The API team_",
		"## Blockers\nAll of the API", "Waiting on legal, which takes a week", "Blocked by @ann", "Blocked by the retention policy",
	} {
		lines := strings.Split(text, "\n")
		want := Line{len(lines), lines[len(lines)-1]}
		if got := body(text).Read().Unread; got == nil || *got != want {
			t.Errorf("%q: got %+v", text, got)
		}
	}
}

var taskForms = []string{
	"- [ ] #4", "* [ ] #4 the API, like #7", "1. [ ] The API (#4)", "- [ ] The API: #4", "- [ ] Issue #4", "- [ ] **#4** API", "- [ ] " + repo + "/issues/4",
	"- [ ] [The API](" + repo + "/issues/4)", "- [x] #3\r\n  - [ ] GH-4\r\n- [ ] Write docs", "## Tasks\n- [ ] The API #4\n- [ ] Copy the tests of #7",
	"- [x] The schema #3\n- [ ] The API #4", "- [ ] Phase 1: #4 API", "```[tasklist]\n- [ ] #4\n```",
	"- [ ] The API (#4) - in review", "## Acceptance criteria\n- [ ] #4 is merged",
	"- [ ] API (#4) @bob", "- [ ] API (#4) [P1]", "- [ ] API (tracked in #4)", "- [ ] API → #4", "- [ ] API - #4 [P1]", "## Tasks\n- [ ] API #4 @bob",
	"## Sub-issues\n- #4", "**Subtasks**\n1. The API (#4)", "## Sub-issues\n| What | Issue |\n|--|--|\n| API | #4 |", "## Child issues\n| #4 | API, like #7 |",
}

func TestTasksThatAreIssues(t *testing.T) {
	for _, text := range taskForms {
		if w := body(text).Read(); !slices.Equal(w.Tasks, []int{4}) || w.Blockers != nil || w.Unread != nil {
			t.Errorf("%q: got %+v", text, w)
		}
	}
}

func everyForm() []string {
	return slices.Concat(blockerForms["[2]"], blockerForms["[1 2]"], taskForms)
}

func waited(text string) []int {
	w := body(text).Read()
	if w.Unread != nil {
		return []int{-1}
	}
	return slices.Concat(w.Blockers, w.Tasks)
}

func TestEveryFormCanBeRemovedAndRenumbered(t *testing.T) {
	for _, text := range everyForm() {
		all := waited(text)
		var moved []int
		for _, number := range all {
			moved = append(moved, number+100)
			want := slices.DeleteFunc(slices.Clone(all), func(n int) bool { return n == number })
			if edited := body(text).Edit(nil, []int{number}); !slices.Equal(waited(edited), want) {
				t.Errorf("%q without #%d is %q", text, number, edited)
			}
		}
		renumbered := body(text).Renumber(func(old int) int { return old + 100 })
		dropped := body(text).Renumber(func(int) int { return 0 })
		if !slices.Equal(waited(renumbered), moved) || len(waited(dropped)) > 0 {
			t.Errorf("%q became %q and %q", text, renumbered, dropped)
		}
		if same := body(text).Unnumbered(); body(renumbered).Unnumbered() != same || body(dropped).Unnumbered() != same {
			t.Errorf("%q is not recognised in %q or %q", text, renumbered, dropped)
		}
	}
}

func TestABlockerCanBeAddedToAnyText(t *testing.T) {
	for _, text := range slices.Concat(everyForm(), harmlessTexts) {
		edited := body(text).Edit([]int{99}, nil)
		if got := waited(edited); !slices.Contains(got, 99) || len(got) != len(waited(text))+1 {
			t.Errorf("%q waits for %v", edited, got)
		}
	}
}

func TestAnEditKeepsTheUsersWords(t *testing.T) {
	for text, want := range map[string]string{
		"Text\n\nBlocked by #1, #2":                "Text\n\nBlocked by #1",
		"Blocked by #2":                            "",
		"Blocked by #2\n- #3":                      "Blocked by ~~#2~~\n- #3",
		"It depends on #2, sadly. See #2.":         "It depends on ~~#2~~, sadly. See #2.",
		"## Blocked by\r\n- [ ] #2 (the API)\r\n":  "## Blocked by\r\n- [ ] ~~#2~~ (the API)\r\n",
		"```\nBlocked by #2\n```\nDepends on GH-2": "```\nBlocked by #2\n```\nDepends on ~~GH-2~~",
	} {
		if got := body(text).Edit(nil, []int{2}); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestHostileTextsTakeLinearTime(t *testing.T) {
	for _, unit := range []string{
		"blocked by ", "blocked by: (", "needs #1 (", "#1, ", "[", "[a](", "<a ", "<!--", "~~a ", "a.", "a/", "` ", "> ", "- ", "the ", "the #1 ", "(", " :a",
		"\n- [ ] #1", "\nblocked by", "\n\nBlocked by #1", "| needs ", "http://", ". ", "issue ", "\n## Blocked by", "]( ", "<s>", "; ",
		"was blocked by ", "once #1 ", ". also ", ". status: blocked ", "#1 (optional) ", "as well as ", "#1 is ",
	} {
		text := "Blocked by " + strings.Repeat(unit, 400_000/len(unit))
		began := time.Now()
		body(text).Read()
		// Quadratic work on this size takes minutes.
		if took := time.Since(began); took > 5*time.Second {
			t.Errorf("%q took %s", unit, took)
		}
	}
}

func FuzzEdit(f *testing.F) {
	for _, text := range slices.Concat(everyForm(), harmlessTexts) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		body(text).Unnumbered()
		if edited := body(text).Edit([]int{99}, []int{2}); !slices.Contains(body(edited).Read().Blockers, 99) {
			t.Errorf("%q lacks the added blocker", edited)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	prose := strings.Repeat("The form should show an error when the `password` is wrong.\n", 16)
	for name, text := range map[string]string{"prose": prose, "blocked": prose + "\n## Blocked by\n- #1 (the schema)\n- #2"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				body(text).Read()
			}
		})
	}
}
