package adopt

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	bom = "\uFEFF"
	// maxFile is the limit on each file of the repository that init reads, in bytes.
	maxFile = 4 << 20
)

// read returns a file's bytes. Every file is read before it is written, so no link can lead a write out of the repository.
func (p *Plan) read(path string) (content string, found bool, err error) {
	file, err := p.root.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	var raw []byte
	if err == nil {
		defer file.Close()
		raw, err = io.ReadAll(io.LimitReader(file, maxFile+1))
	}
	switch {
	case err != nil:
		return "", false, fmt.Errorf("%s must be a plain file inside the repository; move it aside and run init again: %w", path, err)
	case len(raw) > maxFile:
		return "", false, exit.Usagef("%s is over the limit of %d MiB: move it aside and run init again", path, maxFile>>20)
	}
	return string(raw), true, nil
}

// place gives a file its default, unless somebody has edited it, or has deleted one that slotkit can do without.
func (p *Plan) place(path, content string) error {
	have, found, err := p.read(path)
	if found {
		have = hash(have)
	}
	if action := p.decide(path, have, hash(content)); action != unchanged {
		p.Changes = append(p.Changes, Change{Action: action, Path: path, content: content})
	}
	return err
}

// placeAgain is place for a file that was asked for, and so comes back if it was deleted.
func (p *Plan) placeAgain(path, content string) error {
	if !p.exists(path) {
		delete(p.last.Files, path)
	}
	return p.place(path, content)
}

// decide says what becomes of a file or a task, and enters it in the next manifest.
func (p *Plan) decide(key, have, want string) Action {
	action, entry := p.last.decide(key, have, want)
	p.next.Files[key] = entry
	switch {
	case action != deleted:
		return action
	case p.restore, Vendored(key), isLauncher(key), key == config.File:
		return Create
	}
	p.leftDeleted = append(p.leftDeleted, key)
	return unchanged
}

// replace gives a file this content, whatever it held.
func (p *Plan) replace(path, content string) error {
	return p.amend(path, func(string) (string, string, error) { return content, "", nil })
}

// editor changes a file's text, and says how.
type editor func(before string) (after, detail string, err error)

// amend changes a file. edit gets clean text, and its result is saved with the file's own line ends and byte-order mark.
func (p *Plan) amend(path string, edit editor) error {
	raw, found, err := p.read(path)
	if err != nil {
		return err
	}
	before, err := text.Read(strings.NewReader(raw), path, maxFile)
	if err != nil {
		return err
	}
	after, detail, err := edit(before)
	if err != nil || after == before {
		return err
	}
	if strings.Count(raw, "\r\n") > strings.Count(raw, "\n")/2 {
		after = strings.ReplaceAll(after, "\n", "\r\n")
	}
	if strings.HasPrefix(raw, bom) {
		after = bom + after
	}
	change := Change{Action: Create, Path: path, Detail: detail, content: after}
	if found {
		change.Action = Update
	}
	p.Changes = append(p.Changes, change)
	return nil
}

func (p *Plan) exists(path string) bool {
	_, err := p.root.Lstat(path)
	return err == nil
}

func (p *Plan) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}
