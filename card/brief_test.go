package card

import (
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/slotkit/slotkit/forge/forgetest"
	"github.com/slotkit/slotkit/internal/testrig"
)

func (c clone) brief(s Situation) string {
	c.t.Helper()
	e, err := c.ClaimNext(c.t.Context(), c.Slot(1), nil)
	testrig.Must(c.t, err)
	brief, err := c.Brief(c.t.Context(), e, s)
	testrig.Must(c.t, err)
	return brief
}

func TestTheBriefOfANewCard(t *testing.T) {
	c := alone(t)
	c.load(`{"title": "Add {{login}}", "body": "Use a form.", "labels": ["area:web"]}`)
	testrig.Equal(t, strings.ReplaceAll(c.brief(Situation{}), "`", "'"), `# Card #1: Add {{login}}

- Branch: 'card/1-add-login', checked out here. Base: 'main'. Attempt 1 of 3.
- Plan: needed, and not yet approved.
- Review: required.
- Estimate: 2h00m of working time.
- Labels: agent:ready, area:web

## The card

Use a form.
`)
}

func TestTheBriefOfACardThatCameBack(t *testing.T) {
	c, hub := onGitHub(t)
	c.Config.Plan.Approval, c.Config.Budget.Cost = "off", 5
	hub.File(issue(forgetest.Writer, "Add\u200b login", "Use a form.<!-- SECRET -->"))
	hub.Comment(forgetest.Writer, 1, "And a captcha.<!-- SECRET -->")
	hub.Comment(forgetest.Outsider, 1, "SECRET")
	seen, _ := c.handOff(1)
	c.ok(c.Return(t.Context(), seen, "lint is \x1b[31mred", nil))
	brief := c.brief(Situation{Headless: true, Worktree: []string{"Two files were restored."}})
	testrig.Contains(t, brief, "# Card #1: Add login\n", "Base: `origin/main`. Attempt 2 of 3", "Plan: not needed",
		"Pull request #2 is open", "Cost limit: $5.00",
		"No person is watching", "- Two files were restored.\n", "## Why the card came back\n\nlint is", "Use a form.\n",
		"## Comment by writer\n\nAnd a captcha.\n")
	testrig.Lacks(t, brief, "SECRET", "**Working**", "\x1b")
}

func TestVisibleLeavesOutWhatAReaderDidNotSee(t *testing.T) {
	t.Parallel()
	for markdown, want := range map[string]string{
		"a<!-- no -->b": "ab",
		"a\r\n\r\n<!--\r\nno\r\n\r\nno\r\n-->\r\nb": "a\n\n\nb",
		"> <!-- no\n> no -->\n> a":                  "> \n> a",
		"a\n\n<!-- never closed\n\nno":              "a",
		"<div>\n<!-- open\n\nno -->":                "<div>",
		"a<?no ?><![CDATA[no]]><!NO no>b":           "ab",
		`<img alt="no" src="a.png" title='n>o'>`:    `<img src="a.png">`,
		"[//]: # (no)\n\na":                         "a",
		"[//]: # (no)\n\n[a](#)":                    "[a](#)",
		"[a][X]\n\n[x]: /u \"no\"\n[x]: /u 'no'":    "[a][X]\n\n[x]: /u",
		`[a](/a "a")`:                               `[a](/a "")`,
		"[![*no*](i 'no')](u \"no\nno\")":           "[![**](i '')](u \"\n\")",
		"```go no no\ncode\n```":                    "```go\ncode\n```",
		"a\u200b\u202e\U000E0041\ufe0f\u3164\x1bb":  "ab",
	} {
		testrig.Equal(t, Visible(markdown), want)
	}
	for _, shown := range []string{"`<!-- yes -->`", "```html\n<!-- yes -->\n```", "a\n\n    <!-- yes -->", "1 < 2 and 3 > 2",
		"- [ ] 日本語\tcafé", "[a](/u) <https://example.test/a>"} {
		testrig.Equal(t, Visible(shown), shown)
	}
}

func TestVisibleTakesAnyMarkdown(t *testing.T) {
	t.Parallel()
	pieces := []string{"<!--", "-->", "<a b='", "'", ">", "<div>", "[x]: u", "[x]", "![", "[", "](u", ` "t"`, ")", "]", "```", "`", "\n",
		"\n\n", "> ", "- ", "\t", "    ", "é", "\\"}
	rapid.Check(t, func(t *rapid.T) {
		markdown := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), "")
		if shown := Visible("First.\n\n" + markdown); !strings.HasPrefix(shown, "First.") || !utf8.ValidString(shown) {
			t.Fatalf("%q became %q", markdown, shown)
		}
	})
}
