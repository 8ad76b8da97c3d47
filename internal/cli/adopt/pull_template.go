package adopt

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/pr/note"
)

const (
	pullTemplateName = "pull_request_template"
	// notePrompt fails the check until it is filled in, since a comment is no note.
	notePrompt = "## Changelog\n\n<!-- One line on what changes for users, or None. -->\n"
)

// pullTemplate has the forge's pull request template ask for the note that the workflow checks. A new one goes in dir.
// It does so once, even if the template is renamed later.
func (p *Plan) pullTemplate(dir string) error {
	for offered := range p.last.Added {
		if strings.Contains(strings.ToLower(offered), pullTemplateName) && !p.restore {
			return nil
		}
	}
	file := p.findPullTemplate()
	if file == "" {
		return p.offerLines(path.Join(dir, pullTemplateName+".md"), notePrompt)
	}
	raw, _, err := p.read(file)
	if err == nil {
		raw, err = text.Read(strings.NewReader(raw), file, note.MaxBody)
	}
	if err != nil || isForm(file) {
		if p.First {
			p.note("init cannot add to %s. Have it ask for a release note, under the heading Changelog.", file)
		}
		return nil //nolint:nilerr // the template is no reason to refuse the rest
	}
	if _, err := note.Parse(raw); !errors.Is(err, note.ErrNoPlace) {
		return nil
	}
	if raw == "" || strings.HasSuffix(raw, "\n\n") {
		return p.offerLines(file, notePrompt)
	}
	return p.offerLines(file, "\n"+notePrompt)
}

// findPullTemplate returns the template that the forge fills a new pull request with, or "".
func (p *Plan) findPullTemplate() string {
	dirs := []string{".github", ".", "docs"}
	extensions := []string{".md", ".markdown", ".txt", ""}
	if p.Choices.Forge.Kind == connect.Gitea {
		dirs = []string{".", ".forgejo", ".gitea", ".github", "docs"}
		extensions = []string{".md", ".yaml", ".yml"}
	}
	for _, dir := range dirs {
		entries, _ := fs.ReadDir(p.root.FS(), dir) // most of these folders do not exist
		for _, entry := range entries {
			extension, isNamed := strings.CutPrefix(strings.ToLower(entry.Name()), pullTemplateName)
			if isNamed && !entry.IsDir() && slices.Contains(extensions, extension) {
				return path.Join(dir, entry.Name())
			}
		}
	}
	return ""
}

// isForm reports whether a template is one of Gitea's forms, which are YAML.
func isForm(file string) bool {
	extension := strings.ToLower(path.Ext(file))
	return extension == ".yaml" || extension == ".yml"
}
