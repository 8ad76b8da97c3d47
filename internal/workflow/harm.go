package workflow

import (
	"io/fs"
	"slices"
	"testing/fstest"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/shellscript"
)

// unaskedHarm says how a step alters the machine or tracked files, unless the config asks for that step by name.
func (r *reader) unaskedHarm(step Preview) string {
	if slices.ContainsFunc(r.settings.Steps, func(c config.Step) bool { return c.Name == step.Name }) {
		return ""
	}
	context := shellscript.Context{Files: fileSystem(r.files), Dir: step.Dir, Env: step.Env, Shell: step.Shell}
	for _, earlier := range r.previews {
		if earlier.NotRun == "" {
			context.Earlier = append(context.Earlier, earlier.Script)
		}
	}
	if harms := context.Harms(step.Script); len(harms) > 0 {
		return harms[0].String()
	}
	return ""
}

// fileSystem offers Files as a file system that has no folders.
type fileSystem Files

func (f fileSystem) Open(name string) (fs.File, error) {
	content, err := f(name)
	if err != nil {
		return nil, err
	}
	return fstest.MapFS{name: {Data: []byte(content)}}.Open(name)
}
