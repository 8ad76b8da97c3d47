package adopt

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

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

// place gives a file its default, unless somebody has edited it.
func (p *Plan) place(path, content string) error {
	have, found, err := p.read(path)
	if found {
		have = hash(have)
	}
	action, entry := p.last.decide(path, have, hash(content))
	p.next.Files[path] = entry
	if action != unchanged {
		p.Changes = append(p.Changes, Change{Action: action, Path: path, content: content})
	}
	return err
}

// replace gives a file this content, whatever it held.
func (p *Plan) replace(path, content string) error {
	return p.amend(path, func(string) (string, string, error) { return content, "", nil })
}

// amend changes a file that belongs to the repository. edit gets clean text, and its result is saved with the file's
// own line ends and byte-order mark.
func (p *Plan) amend(path string, edit func(before string) (after, detail string, err error)) error {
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
