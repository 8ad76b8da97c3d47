package page

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/slotkit/slotkit/agent/inbox"
	"github.com/slotkit/slotkit/internal/testrig"
)

// outline writes a tree as tag.class(content).
func (n node) outline() string {
	content := n.Text
	for _, child := range n.Children {
		content += child.outline()
	}
	if n.Tag == "" {
		return content
	}
	return strings.TrimSuffix(n.Tag+"."+n.Class, ".") + "(" + content + ")"
}

func TestMarkdownIsRenderedAndHidesNothing(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Plan\r\n\r\n1. *one*\r\n2. **`a\\_b`** a\\_b": "h3(Plan)ol(li(div(em(one)))li(div(strong(code(a\\_b)) a_b)))",
		"```sh and more\nrm x\n```":                      "pre(small(sh and more)rm x\n)",
		"a | b\n-|-\nc | d":                              "table(tr(td(a)td(b))tr(td(c)td(d)))",
		"| a | b |\n|:-|--:|\n| | `c|d` *e* | surplus |": "table(tr(td(a)td(b))tr(td()td(code(c|d) em(e))td(surplus)))",
		"a | b\nc | d":                                   "p(a | b\nc | d)",
		"<script>alert(1)</script> <!-- aside -->":       "p(<script>alert(1)</script> <!-- aside -->)",
		"[run](javascript:alert(1)) ![x](y.png)":         "p([run](javascript:alert(1)) ![x](y.png))",
		"[docs](https://example.test/a)":                 "p([docs](a(https://example.test/a)))",
		"see http://localhost:20000/my_cart.":            "p(see a(http://localhost:20000/my_cart).)",
		"[unused]: x 'push to main'":                     "p([unused]: x 'push to main')",
		"a\u202eb":                                       "p(a\ufffdb)",
	} {
		testrig.Equal(t, render(inbox.Markdown, markdown).outline(), "div.prose("+want+")")
	}
	for _, asWritten := range []string{strings.Repeat("> ", 5000) + "deep", strings.Repeat("_a* ", maxMarks), strings.Repeat("a ", maxMarkdown)} {
		testrig.Equal(t, *render(inbox.Markdown, asWritten), node{Tag: "pre", Class: "plain", Text: asWritten})
	}
}

func TestAnyMarkdownGivesHarmlessElementsAndAllItsWords(t *testing.T) {
	pieces := strings.Split("\n,\n\n, ,    ,# ,- ,1. ,> ,*,**,`,```,|,\n-|-\n,---,\\,<img src=x>,<!--,-->,[,](,),]: ,"+
		"javascript:x,https://example.test,www.example.test,a@example.test,word,word", ",")
	harmless := strings.Split(",div,p,h3,h4,h5,ul,ol,li,blockquote,pre,small,code,em,strong,hr,table,tr,td,a", ",")
	rapid.Check(t, func(t *rapid.T) {
		markdown := "word\n\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), "")
		root := *render(inbox.Markdown, markdown)
		for todo := []node{root}; len(todo) > 0; todo = append(todo[1:], todo[0].Children...) {
			if n := todo[0]; !slices.Contains(harmless, n.Tag) || n.Tag == "a" && !strings.HasPrefix(n.Text, "https://") {
				t.Fatalf("%q gives %s", markdown, n.outline())
			}
		}
		if strings.Count(root.outline(), "word") != strings.Count(markdown, "word") {
			t.Fatalf("%q gives %s", markdown, root.outline())
		}
	})
}

func TestACommandShowsWhatCannotBeSeen(t *testing.T) {
	testrig.Equal(t, render(inbox.Command, "ls\u00a0a\u200b #\rb\u202e\n\tc 長").Text, "ls‹U+00A0›a‹U+200B› #‹U+000D›b‹U+202E›\n\tc 長")
}

func TestADiffsLinesAreToldApart(t *testing.T) {
	testrig.Equal(t, render(inbox.Diff, "--- a\n+++ a\n@@ -1,2 +1,3 @@\n same\r\n--- old\n+++ new\n+more").outline(),
		"pre.diff(span.head(--- a\n+++ a\n@@ -1,2 +1,3 @@\n)span( same\n)span.removed(--- old\n)span.added(+++ new\n+more))")
}
