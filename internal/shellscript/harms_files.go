package shellscript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// writing returns the harm in writing one file, or "".
func (r repository) writing(s state, file string) string {
	name, _ := s.inRepo(file)
	switch {
	case file == "" || file == "-":
	case s.isOutside(file):
		return writesOutside
	case name == ".git" || strings.HasPrefix(name, ".git/"):
		return changesGit
	case r.isTrackedFile(s, file):
		return changesTracked
	}
	return ""
}

// fileHarm judges the programs that work on files by the paths that they are given.
func (c call) fileHarm() string {
	for _, file := range c.writtenFiles() {
		if reason := c.writing(c.state, file); reason != "" {
			return reason
		}
	}
	for _, file := range c.removedFiles() {
		if reason := c.writing(c.state, file); reason != "" {
			return reason
		}
		if c.holdsTracked(c.state, file) {
			return changesTracked
		}
	}
	if c.name == "tar" && c.has("--strip-components") && !c.has("--wildcards") && c.holdsTracked(c.state, cmp.Or(c.tarOutput()...)) {
		return changesTracked
	}
	if c.name == "chmod" && matchesAny("*+*x* 7?? 07??", c.Operand(0)) {
		if slices.ContainsFunc(c.From(1), func(file string) bool { return c.lacksExecuteBit(c.state, file) }) {
			return changesTracked
		}
	}
	for _, file := range c.editedFiles() {
		if c.isOutside(file) {
			return writesOutside
		} else if c.mayBeTracked(c.state, file) {
			return changesTracked
		}
	}
	return ""
}

func (c call) writtenFiles() []string {
	switch c.name {
	case "tee", "truncate", "sponge":
		return c.Operands
	case "cp", "mv", "ln", "install", "rsync":
		return c.destinations()
	case "mkdir", "touch", "mkfifo", "virtualenv", "venv":
		return c.onlyOutside(c.Operands...)
	case "chmod", "chown", "chgrp":
		if len(c.Operands) > 1 {
			return c.onlyOutside(c.From(1)...)
		}
		return c.onlyOutside(c.Operands...)
	case "curl":
		if c.has("-O --remote-name") {
			return c.onlyOutside(cmp.Or(append(c.flagValues("--output-dir"), ".")...))
		}
		return c.flagValues("-o --output")
	case "wget":
		return []string{cmp.Or(append(c.flagValues("-O --output-document -P --directory-prefix"), ".")...)}
	case "unzip":
		return []string{cmp.Or(append(c.flagValues("-d"), ".")...)}
	case "tar":
		return c.tarOutput()
	case "dd":
		for _, operand := range c.Operands {
			if file, found := strings.CutPrefix(operand, "of="); found {
				return []string{file}
			}
		}
	case "go", "sort":
		return c.flagValues("-o -coverprofile")
	case "7z":
		return c.onlyOutside(c.flagValues("-o")...)
	case "cmake":
		if c.has("-E") && cmdline.OneOf(c.Operand(0), "make_directory rm remove remove_directory touch") {
			return c.From(1)
		}
		return c.flagValues("-B")
	case "meson":
		if c.is("meson setup") {
			return c.onlyOutside(c.Operand(1))
		}
	case "uv":
		if c.is("uv venv") {
			return c.onlyOutside(c.From(1)...)
		}
		return c.flagValues("-o --output-file")
	case "ssh-keygen":
		if at := slices.Index(c.args, "-f"); at >= 0 {
			return c.args[at+1 : min(at+2, len(c.args))]
		}
		return []string{homeDir}
	}
	return nil
}

func (c call) onlyOutside(files ...string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !c.isOutside(file) })
}

// destinations returns where cp and its like write: the last operand, or the sources' names in it if it is a folder.
func (c call) destinations() []string {
	sources := c.Operands
	target := cmp.Or(c.flagValues("-t --target-directory")...)
	switch {
	case c.name == "install" && c.has("-d"):
		return c.onlyOutside(sources...)
	case target == "" && len(sources) < 2:
		target = "."
	case target == "":
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	}
	files := []string{target}
	for _, source := range sources {
		if name := path.Base(source); !strings.Contains(name, "*") { // the glob would match the target's files, not the source's
			files = append(files, path.Join(target, name))
		}
	}
	return files
}

func (c call) tarOutput() []string {
	mode := c.Operand(0) // the old form has no dash
	if c.has("-x --extract") || len(c.args) > 0 && c.args[0] == mode && strings.Contains(mode, "x") {
		return []string{cmp.Or(append(c.flagValues("-C --directory"), ".")...)}
	}
	if c.has("-c --create") {
		return c.flagValues("-f --file")
	}
	if len(c.args) > 0 && c.args[0] == mode && strings.Contains(mode, "c") {
		return []string{c.Operand(1)}
	}
	return nil
}

func (c call) removedFiles() []string {
	switch {
	case cmdline.OneOf(c.name, "rm rmdir unlink shred rimraf del-cli"):
		return c.Operands
	case cmdline.OneOf(c.name, "gzip gunzip xz bzip2") && !c.has("-c -k -l -t --stdout --keep"):
		return c.Operands
	case c.name == "mv" && len(c.Operands) > 1:
		return c.Operands[:len(c.Operands)-1]
	}
	return nil
}

// editedFiles returns the files that sed, perl and their like change in place.
func (c call) editedFiles() []string {
	if !cmdline.OneOf(c.name, "sed perl ruby awk") || !c.has("-i --in-place") {
		return nil
	}
	files := slices.DeleteFunc(slices.Clone(c.Operands), func(file string) bool { return file == "" }) // BSD sed's empty suffix
	if len(files) > 0 && !c.has("-e -f --expression --file") && (c.name == "sed" || !c.has("-E")) {
		return files[1:]
	}
	return files
}
