package spec

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/testfile"
	"github.com/slotkit/slotkit/internal/text"
)

// Citations says which tests cite a spec's rules.
type Citations struct {
	Spec    string      `json:"spec"`
	Rules   []CitedRule `json:"rules"`
	Unknown []Citation  `json:"unknown"` // ids of this card that the spec does not have
	// Untestable is why the spec has no Rules. It is empty for one that has some.
	Untestable string `json:"untestable,omitempty"`
}

// CitedRule is a rule with the tests that cite it.
type CitedRule struct {
	Rule
	Tests []Citation `json:"tests"`
}

// Citation is a rule's id in a test file.
type Citation struct {
	ID   string `json:"id"`
	File string `json:"file"`
	Line int    `json:"line"`
	Test string `json:"test"` // "" if unknown
}

// Cite looks for the ids of s in the test files of the commit or tree rev, or of the working tree when rev is "".
// Without testGlobs, test files are recognised by their usual names.
func Cite(ctx context.Context, repo *git.Repo, rev string, s Spec, testGlobs []string) (Citations, error) {
	c := Citations{Spec: s.Path, Rules: []CitedRule{}, Unknown: []Citation{}, Untestable: s.Untestable}
	for _, rule := range s.Rules {
		c.Rules = append(c.Rules, CitedRule{rule, []Citation{}})
	}
	scope := rev
	if rev == "" {
		scope = "--untracked"
	}
	pattern := fmt.Sprintf("[Rr]%d[._][0-9]", s.Card)
	files, err := repo.Paths(ctx, "grep", "-z", "-l", "-I", "-E", "--no-color", "--no-recurse-submodules", "-e", pattern, scope, "--", ":!"+Dir)
	if err != nil && !git.ExitedWith(err, 1) {
		return c, err
	}
	id := regexp.MustCompile(fmt.Sprintf(`([Rr])%d[._]0*(\d+)(\.\d)?`, s.Card))
	for _, file := range files {
		file = strings.TrimPrefix(file, rev+":")
		whole := testfile.Is(file, testGlobs)
		if !whole && (len(testGlobs) > 0 || !testfile.MayHold(file)) {
			continue
		}
		raw, err := read(ctx, repo, rev, file)
		if err != nil {
			return c, err
		}
		lines := strings.Split(text.LF(string(raw)), "\n")
		counts := func(int) bool { return true }
		if !whole {
			counts = testfile.InFile(lines)
		}
		for i, line := range lines {
			for _, at := range id.FindAllStringSubmatchIndex(line, -1) {
				if counts(i) && startsID(line, at[0]) && at[6] < 0 { // R1.2.3 is a version
					c.add(Citation{idPrefix(s.Card) + line[at[4]:at[5]], file, i + 1, testfile.NameAt(lines, i)}, line[at[0]] == 'R')
				}
			}
		}
	}
	return c, nil
}

// startsID distinguishes TestR1_2 and test_r1_2 from VAR1_2 and user1_2.
func startsID(line string, at int) bool {
	if at == 0 {
		return true
	}
	before := rune(line[at-1])
	return before > unicode.MaxASCII || !unicode.IsUpper(before) && (line[at] == 'R' || !unicode.IsLower(before))
}

// add records a test once for each rule. An unknown id in lower case is ignored, since it is more likely a variable
// than a typo.
func (c *Citations) add(found Citation, capital bool) {
	list := &c.Unknown
	if i := slices.IndexFunc(c.Rules, func(r CitedRule) bool { return r.ID == found.ID }); i >= 0 {
		list = &c.Rules[i].Tests
	} else if !capital {
		return
	}
	if !slices.ContainsFunc(*list, func(old Citation) bool {
		return old.ID == found.ID && old.File == found.File && old.Test == found.Test && (found.Test != "" || old.Line == found.Line)
	}) {
		*list = append(*list, found)
	}
}

func (c Citation) String() string {
	return text.Line(fmt.Sprintf("%s:%d %s", c.File, c.Line, c.Test))
}

// Err names each rule that no test cites and each unknown id.
func (c Citations) Err() error {
	var faults []error
	for _, rule := range c.Rules {
		if len(rule.Tests) == 0 {
			faults = append(faults, fmt.Errorf("no test cites %s: put %[1]s or %s in the name of its test or in a comment there "+
				"(`plan.tests` in slotkit.toml says which files are tests)",
				rule.ID, strings.ReplaceAll(rule.ID, ".", "_")))
		}
	}
	for _, u := range c.Unknown {
		faults = append(faults, fmt.Errorf("%s:%d cites %s, an unknown id: correct it, or add the rule to %s", u.File, u.Line, u.ID, c.Spec))
	}
	return errors.Join(faults...)
}

// String lists the rules and their tests for a terminal.
func (c Citations) String() string {
	var lines []string
	if c.Untestable != "" {
		lines = append(lines, "No testable rule: "+text.Line(c.Untestable))
	}
	for _, rule := range c.Rules {
		lines = append(lines, rule.ID+"  "+text.Line(rule.Text))
		for _, test := range rule.Tests {
			lines = append(lines, "    "+test.String())
		}
		if len(rule.Tests) == 0 {
			lines = append(lines, "    not cited")
		}
	}
	for _, u := range c.Unknown {
		lines = append(lines, u.ID+"  unknown id", "    "+u.String())
	}
	return strings.Join(lines, "\n")
}

// Markdown returns a table of the rules and their first few tests. Nothing in it closes a card.
func (c Citations) Markdown() string {
	const shown = 5
	rows := []string{"| Rule | Says | Tests |", "|---|---|---|"}
	for _, rule := range c.Rules {
		var tests []string
		for _, test := range rule.Tests[:min(len(rule.Tests), shown)] {
			tests = append(tests, markdown.Escape(test.String()))
		}
		if len(rule.Tests) > shown {
			tests = append(tests, fmt.Sprintf("and %d more", len(rule.Tests)-shown))
		} else if len(tests) == 0 {
			tests = []string{"not cited"}
		}
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |", rule.ID, markdown.Escape(rule.Text), strings.Join(tests, "<br>")))
	}
	return markdown.Defuse(strings.Join(rows, "\n"))
}
