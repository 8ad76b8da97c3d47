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
		"# Plan\r\n\r\n1. **One:** a\n2. **`a\\_b`**.": "h3(Plan)ol(li(span.marker(1.)div(p(strong(One:) a)))li(span.marker(2.)div(p(strong(code(a\\_b)).))))",
		"3) a\n7) b":                                     "ol(li(span.marker(3))div(p(a)))li(span.marker(7))div(p(b))))",
		"- old\n+ new":                                   "ul(li(span.marker(-)div(p(old))))ul(li(span.marker(+)div(p(new))))",
		"## Port to C #\n#":                              "h4(Port to C #)p(#)",
		"> said\n\n* * *":                                "p.quote(> said)hr()",
		"`**a**` ``b ` c``":                              "p(code(**a**) code(b ` c))",
		"a | b\n-|-\nc \\| d | `e\\|f` || g \\|":         "table(tr(td(a)td(b))tr(td(c | d)td(code(e|f) || g |)))",
		"```sh and more\nrm x\n```":                      "pre(small(sh and more)rm x\n)",
		"a | b\n-|-\nc | d":                              "table(tr(td(a)td(b))tr(td(c)td(d)))",
		"| a | b |\n|:-|--:|\n| | `c|d` *e* | surplus |": "table(tr(td(a)td(b))tr(td()td(code(c|d) *e*)td(surplus)))",
		"a | b\nc | d":                                   "p(a | b\nc | d)",
		"<script>alert(1)</script> <!-- aside -->":       "p(<script>alert(1)</script> <!-- aside -->)",
		"[run](javascript:alert(1)) ![x](y.png)":         "p([run](javascript:alert(1)) ![x](y.png))",
		"[docs](https://example.test/a)":                 "p([docs](a(https://example.test/a)))",
		"see http://localhost:20000/my_cart.":            "p(see a(http://localhost:20000/my_cart).)",
		"[unused]: x 'push to main'":                     "p([unused]: x 'push to main')",
		"a\u202eb":                                       "p(a‹U+202E›b)",
	} {
		testrig.Equal(t, render(inbox.Markdown, markdown).outline(), "div.prose("+want+")")
	}
	for _, asWritten := range []string{strings.Repeat("- ", 5000) + "deep", strings.Repeat("a ", maxMarkdown)} {
		testrig.Equal(t, *render(inbox.Markdown, asWritten), node{Tag: "pre", Class: "plain", Text: asWritten})
	}
}

func TestWhatOnlyLooksLikeMarkdownIsShownAsTyped(t *testing.T) {
	for _, line := range []string{
		"pkg/__init__.py and __x__ and _y_", "*.go and *.ts", "a*b*c and 2**3**4", "rm *test*", "**/*.go and src/**", "f(**a) and g(**b)",
		"**a/** b", "**a**b", "~/x ~/y ~~z~~", `C:\dir\*.go \\host\_a ^\d+\.go$ a\|b`, "make \\\nall", "\\`a\\` `b", "List<T> &amp; &#42;",
		`[a](b "title") [^1]`, ">= 5", "a\n===", "if a:\n    b  c", "⚠️ 👩\u200d❤️\u200d👨",
	} {
		testrig.Equal(t, render(inbox.Markdown, line).outline(), "div.prose(p("+line+"))")
	}
}

// typed writes a tree of inline nodes with the marks that they stand for, where a code span has one backtick.
func typed(nodes []node) (source string) {
	for _, n := range nodes {
		mark := map[string]string{"strong": "**", "code": "`"}[n.Tag]
		source += mark + n.Text + typed(n.Children) + mark
	}
	return source
}

func TestEveryCharacterOfALineSurvives(t *testing.T) {
	pieces := strings.Split("a,é,1, , ,*,**, **a,a** ,_,__,`a,a` ,\\,~,#,|,<,>,&amp;,[,],(,),!,/,.,:,-,=,+,\",<!--,-->,https://example.test", ",")
	rapid.Check(t, func(t *rapid.T) {
		line := "a " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 30).Draw(t, "pieces"), "") + " z"
		block := rapid.SampledFrom([]string{"", "## ", "- ", "12. "}).Draw(t, "block")
		if shown := typed(render(inbox.Markdown, block+line).Children); shown != strings.Trim(block, "# ")+line {
			t.Fatalf("%q is shown as %q", block+line, shown)
		}
	})
}

func TestAnyMarkdownGivesHarmlessElementsAndAllItsWords(t *testing.T) {
	pieces := strings.Split("\n,\n\n, ,    ,# ,- ,1. ,> ,*,**,`,```,|,\n-|-\n,---,\\,<img src=x>,<!--,-->,[,](,),]: ,"+
		"javascript:x,https://example.test,www.example.test,a@example.test,word,word", ",")
	harmless := strings.Split(",div,p,h3,h4,h5,ul,ol,li,span,pre,small,code,strong,hr,table,tr,td,a", ",")
	rapid.Check(t, func(t *rapid.T) {
		markdown := "word\n\n" + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 40).Draw(t, "pieces"), "")
		root := *render(inbox.Markdown, markdown)
		for todo := []node{root}; len(todo) > 0; todo = append(todo[1:], todo[0].Children...) {
			if n := todo[0]; !slices.Contains(harmless, n.Tag) || n.Tag == "a" && !strings.HasPrefix(n.Text, "https://") {
				t.Fatalf("%q gives %s", markdown, n.outline())
			}
		}
		if root.Class != "prose" || strings.Count(root.outline(), "word") != strings.Count(markdown, "word") {
			t.Fatalf("%q gives %s", markdown, root.outline())
		}
	})
}

func TestACommandShowsWhatCannotBeSeen(t *testing.T) {
	testrig.Equal(t, render(inbox.Command, "ls\u00a0a\u200b #\rb\u202e\n\tc 長").Text, "ls‹U+00A0›a‹U+200B› #‹U+000D›b‹U+202E›\n\tc 長")
}

func TestEveryFormatShowsWhatCannotBeSeen(t *testing.T) {
	for _, format := range []inbox.Format{inbox.Plain, inbox.Markdown, inbox.Diff, inbox.Command} {
		testrig.Contains(t, render(format, "a\u200db\U000e0041\u3164\ufe0f ⚠\ufe0f\ufe0f").outline(), "a‹U+200D›b‹U+E0041›‹U+3164›‹U+FE0F› ⚠\ufe0f‹U+FE0F›")
	}
}

func TestADiffShowsLineEndsOnlyWhereTheyDiffer(t *testing.T) {
	testrig.Contains(t, render(inbox.Diff, "--- a\n+++ a\n@@ -1 +1 @@\n-a\r\n+a\n").outline(), "-a‹U+000D›\n")
	testrig.Lacks(t, render(inbox.Diff, "--- a\n+++ a\n@@ -1 +1 @@\n-a\r\n+b\r\n").outline(), "U+000D")
}

func TestADiffsLinesAreToldApart(t *testing.T) {
	testrig.Equal(t, render(inbox.Diff, "--- a\n+++ a\n@@ -1,2 +1,3 @@\n same\n--- old\n+++ new\n+more").outline(),
		"pre.diff(span.head(--- a\n+++ a\n@@ -1,2 +1,3 @@\n)span( same\n)span.removed(--- old\n)span.added(+++ new\n+more))")
}
