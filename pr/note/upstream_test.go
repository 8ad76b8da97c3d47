package note_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
	"github.com/slotkit/slotkit/pr/note"
)

func TestNothingIsTakenFromABotsUpstreamNotes(t *testing.T) {
	const upstream = "\n\n#### Changelog\n\n- Theirs, with `<details>`.\n\n<details><summary>More</summary>x</details>\n\n" +
		"Release notes: Theirs.\n\n```release-note\nTheirs.\n```\n\n"
	renovate := "### Release Notes\n\n<details>\n<summary>acme/lib</summary>" + upstream + "</details>\n\n" +
		"<details>\n<summary>acme/other</summary>" + upstream + "</details>\n\n---\n\n### Configuration\n\nAt any time.\n"
	for name, body := range map[string]string{
		"Dependabot": "Bumps [lib](https://lib.test) from 1.0 to 1.1.\n<details>\n<summary>Changelog</summary>\n<blockquote>" + upstream +
			"</blockquote>\n</details>\n<br />\n",
		"Dependabot, with the first line edited": "<details>\n<summary>Release notes</summary>\n<p><em>Sourced from lib.</em></p>" + upstream + "</details>\n",
		"Snyk":                                   "<h3>Snyk has created this PR to upgrade lib.</h3>\n\n<details>" + upstream + "</details>\n",
		"another bot":                            "Updates lib to `v2.0`.\n\n<details>" + upstream + "</details>\n",
		"Renovate":                               "This PR contains the following updates:\n\n| lib | 1.1 |\n\n---\n\n" + renovate,
		"Renovate, with a notice":                strings.Replace(renovate, "<details>", "> Cut short.\n\n<details>", 1),
		"Renovate, with a body of its own":       renovate,
	} {
		body = strings.ReplaceAll(body, "\n", "\r\n")
		if got, err := note.Parse(body); !errors.Is(err, note.ErrNoPlace) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		for _, edited := range []string{body + "\n## Changelog\nOurs.", body + "\nRelease notes: Ours.", "Release notes: Ours.\n\n" + body} {
			got, err := note.Parse(edited)
			if err != nil || got.Text != "Ours." {
				t.Errorf("%s, edited: got %+v, %v in %q", name, got, err, edited)
			}
		}
	}
	for _, body := range []string{"Bumps lib from 1 to 2.\n<details>" + upstream, "<details>\n\nRelease notes: Theirs.\n</details>"} {
		_, err := note.Parse(body)
		testrig.Equal(t, errors.Is(err, note.ErrNoPlace), true)
	}
}
