package shellscript

import (
	"io/fs"
	"strings"

	"github.com/slotkit/slotkit/internal/text"
)

// read returns a text file of the repository, or one that the job wrote from a here-document.
func (w *walker) read(s state, file string) (content string, ok bool) {
	if content, ok = w.generated[s.resolve(file)]; ok {
		return content, w.budget.spend(len(content) * parseCost)
	}
	name, ok := s.inRepo(file)
	if !ok || w.files == nil || w.budget.isSpent() {
		return "", false
	}
	if info, err := fs.Stat(w.files, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxScript {
		return "", false
	}
	opened, err := w.files.Open(name)
	if err != nil {
		return "", false
	}
	defer opened.Close()
	content, err = text.Read(opened, name, maxScript)
	return content, err == nil && w.budget.spend(len(content)*parseCost)
}

// readFirst returns the first of the listed files that the shell's folder has, or "".
func (w *walker) readFirst(s state, files string) string {
	for file := range strings.FieldsSeq(files) {
		if content, ok := w.read(s, file); ok {
			return content
		}
	}
	return ""
}
