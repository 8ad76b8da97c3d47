// Package spec reads the specs in docs/changes, binds approvals to them and finds the tests that cite their rules.
package spec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// Dir holds the specs, relative to the repository's root.
	Dir = "docs/changes"
	// MaxSize is the limit on a spec, in bytes. An approval carries the whole text.
	MaxSize = 64 << 10

	format = 1 // of specs and of approvals
)

// ErrNone means that a card has no spec.
var ErrNone = errors.New("no spec")

// Spec is what one card will change.
type Spec struct {
	Card  int
	Path  string // from the repository's root
	Text  string // UTF-8 with LF line ends
	Rules []Rule
	Paths []string // the files, folders and globs that it touches
	// Untestable is why the spec has no Rules. It is empty for one that has some.
	Untestable string
}

// Rule is one statement that a test can check.
type Rule struct {
	ID   string `json:"id"` // such as R12.1
	Text string `json:"text"`
}

// Find reads a card's spec from the commit or tree rev, or from the working tree when rev is "".
func Find(ctx context.Context, repo *git.Repo, rev string, card int) (Spec, error) {
	files, err := list(ctx, repo, rev)
	if err != nil {
		return Spec{}, err
	}
	files = ofCard(files, card)
	switch len(files) {
	case 0:
		return Spec{}, fmt.Errorf("card %d has %w in %s: run `%s plan new %[1]d`", card, ErrNone, Dir, invoked.Name())
	case 1:
	default:
		return Spec{}, fmt.Errorf("card %d has more than one spec (%s): keep one", card, strings.Join(files, ", "))
	}
	raw, err := read(ctx, repo, rev, files[0])
	if err != nil {
		return Spec{}, err
	}
	content, err := text.Read(bytes.NewReader(raw), files[0], MaxSize)
	if err != nil {
		return Spec{}, err
	}
	return Parse(files[0], content, card)
}

// Cards lists the cards that have a spec in rev, or in the working tree when rev is "".
func Cards(ctx context.Context, repo *git.Repo, rev string) (cards []int, err error) {
	files, err := list(ctx, repo, rev)
	for _, file := range files {
		if card, ok := cardOf(file); ok {
			cards = append(cards, card)
		}
	}
	return cards, err
}

func list(ctx context.Context, repo *git.Repo, rev string) ([]string, error) {
	if rev == "" {
		return onDisk(repo.Root)
	}
	return repo.Paths(ctx, "ls-tree", "-z", "--name-only", "--end-of-options", rev, Dir+"/")
}

func read(ctx context.Context, repo *git.Repo, rev, file string) ([]byte, error) {
	if rev == "" {
		return os.ReadFile(filepath.Join(repo.Root, file))
	}
	return repo.File(ctx, rev, file)
}

func onDisk(root string) (files []string, err error) {
	entries, err := os.ReadDir(filepath.Join(root, Dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		files = append(files, path.Join(Dir, entry.Name()))
	}
	return files, err
}

// cardOf reads the number of a file named N-slug.md or N.md.
func cardOf(file string) (card int, ok bool) {
	name, isMarkdown := strings.CutSuffix(strings.ToLower(path.Base(file)), ".md")
	number, _, _ := strings.Cut(name, "-")
	card, err := strconv.Atoi(number)
	return card, isMarkdown && err == nil
}

// ofCard keeps a card's own files.
func ofCard(files []string, card int) (own []string) {
	for _, file := range files {
		if n, ok := cardOf(file); ok && n == card {
			own = append(own, file)
		}
	}
	return own
}
