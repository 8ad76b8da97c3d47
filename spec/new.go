package spec

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	sprig "github.com/go-task/slim-sprig/v3"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/markdown"
	"github.com/slotkit/slotkit/internal/text"
)

// Readme is the README.md for Dir. It explains specs and holds their template.
//
//go:embed README.md
var Readme string

const (
	readmePath = Dir + "/README.md"
	maxQuoted  = 8 << 10 // of a card's body, which leaves most of MaxSize to the plan
)

// Draft fills in the template for a card, and returns the path from root that its spec should have. Where the card
// already has a spec, it returns that one's path and fs.ErrExist.
func Draft(root string, c forge.Card) (path, content string, err error) {
	files, err := onDisk(root)
	if err != nil {
		return "", "", err
	}
	if own := ofCard(files, c.Number); len(own) > 0 {
		return own[0], "", fmt.Errorf("%s: %w: edit it, or delete it to start again", own[0], fs.ErrExist)
	}
	readme, err := text.ReadFile(filepath.Join(root, readmePath), 1<<20)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", "", err
	}
	if content, err = fill(readme, c); err != nil {
		return "", "", exit.Usagef("fix the spec-template block: %w", err)
	}
	return fmt.Sprintf("%s/%d-%s.md", Dir, c.Number, text.Slug(c.Title)), content, nil
}

// New writes a card's Draft, and returns its path.
func New(root string, c forge.Card) (path string, err error) {
	path, content, err := Draft(root, c)
	if err != nil {
		return path, err
	}
	if err := os.MkdirAll(filepath.Join(root, Dir), 0o777); err != nil {
		return "", err
	}
	file, err := os.OpenFile(filepath.Join(root, path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return path, err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return path, nil
}

// fill uses the template in readme, or else the built-in one.
func fill(readme string, c forge.Card) (string, error) {
	fences := append(markdown.Parse(readme).Fences, markdown.Parse(Readme).Fences...)
	block := fences[slices.IndexFunc(fences, func(f markdown.Fence) bool { return slices.Contains(f.Info, "spec-template") })]
	// The padding gives errors the README's own line numbers.
	padding := "{{/*" + strings.Repeat("\n", block.Line) + "*/}}"
	t, err := template.New(readmePath).Funcs(sprig.TxtFuncMap()).Parse(padding + block.Text)
	if err != nil {
		return "", err
	}
	body := strings.TrimSpace(text.Safe(c.Body))
	if len(body) > maxQuoted {
		body = strings.ToValidUTF8(body[:maxQuoted], "") + fmt.Sprintf("\n[the rest: %s card show %d]", invoked.Name(), c.Number)
	}
	if body != "" {
		body = markdown.Fenced("text", body)
	}
	var out strings.Builder
	err = t.Execute(&out, struct {
		Number           int
		URL, Title, Body string
	}{c.Number, text.Line(c.URL), markdown.Escape(c.Title), body})
	return out.String(), err
}
