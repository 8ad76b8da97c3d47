package guard

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// targets returns the absolute paths that words name, globs included.
func (w *walker) targets(s shell, words []string) (paths []string) {
	for _, word := range words {
		if word == "" || !w.spend(1+strings.Count(word, "/")) {
			continue
		}
		path := absolute(word, s.dir)
		paths = append(paths, path)
		// Only a glob that can match outside the worktree needs expanding.
		if at := strings.IndexAny(path, "*?["); at >= 0 && !within(filepath.Dir(path[:at]+"x"), w.Worktree) {
			matches, _ := filepath.Glob(filepath.Clean(path))
			paths = append(paths, matches...)
		}
	}
	return paths
}

// checkWrites checks writes to the named files, following symlinks.
func (w *walker) checkWrites(s shell, words ...string) {
	for _, path := range w.targets(s, words) {
		w.check(w.mayChange(resolve(path)))
	}
}

// checkRemovals checks the removal of files and folders. A symlink is followed only if its name ends in a slash.
func (w *walker) checkRemovals(s shell, words ...string) {
	for _, path := range w.targets(s, words) {
		dir, name := filepath.Split(path)
		if filepath.IsAbs(path) {
			w.check(w.mayRemove(filepath.Join(resolve(dir), name)))
		}
	}
}

// checkFileArgs checks the files that common programs, such as rm and sed, would change.
func (w *walker) checkFileArgs(name string, args []string, in invocation) {
	s := in.shell
	switch name {
	case "rm", "rmdir", "unlink", "shred", "trash":
		w.checkRemovals(s, cmdline.Parse(args, "").Operands...)
	case "touch", "mkdir", "mkfifo", "truncate":
		w.checkWrites(s, cmdline.Parse(args, "-r -d -t -s --reference --date --size"+onlyIf(name != "touch", " -m --mode")).Operands...)
	case "tee", "sponge":
		w.checkWrites(s, cmdline.Parse(args, "").Operands...)
	case "chmod", "chown", "chgrp":
		o := cmdline.Parse(args, "")
		w.checkWrites(s, o.From(min(1, max(0, len(o.Operands)-1)))...) // in `chmod -x file` the mode looks like a flag
	case "cp", "mv", "ln", "install", "rsync":
		w.checkCopy(name, args, s)
	case "dd":
		for _, arg := range args {
			if file, ok := strings.CutPrefix(arg, "of="); ok {
				w.checkWrites(s, file)
			}
		}
	case "sed", "gsed", "perl", "ruby":
		const scripts = "-e -f --expression --file"
		o := cmdline.Parse(args, scripts+" -i? -I? -M?")
		if files := slices.DeleteFunc(o.Operands, func(file string) bool { return file == "" }); o.Has("-i --in-place") && len(files) > 0 { // BSD's -i ''
			if !o.Has(scripts) {
				files = files[1:]
			}
			w.checkWrites(s, files...)
		}
	case "gofmt", "goimports", "gofumpt", "shfmt", "prettier":
		if slices.Contains(args, "-w") || slices.Contains(args, "--write") {
			w.checkWrites(s, cmdline.Parse(args, "").Operands...)
		}
	case "patch":
		if o := cmdline.Parse(args, "-d -i -o -p --directory --input --output"); !o.Has("--dry-run") {
			w.checkWrites(s.cd(lastOr(o.Values("-d --directory"), ".")), lastOr(o.Values("-o --output"), lastOr(o.Operands[:min(1, len(o.Operands))], ".")))
		}
	case "tar":
		if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			args = slices.Concat([]string{"-" + args[0]}, args[1:])
		}
		if o := cmdline.Parse(args, "-f -C --file --directory"); o.Has("-x --extract") && !o.Has("-O --to-stdout") {
			w.checkWrites(s, lastOr(o.Values("-C --directory"), "."))
		} else if archive := lastOr(o.Values("-f --file"), "-"); o.Has("-c -r -u --create") && archive != "-" {
			w.checkWrites(s, archive)
		}
	case "unzip":
		if o := cmdline.Parse(args, "-d"); !o.Has("-l -p -t -v -Z") {
			w.checkWrites(s, lastOr(o.Values("-d"), "."))
		}
	case "sort", "curl", "wget":
		output := "-o --output"
		if name == "wget" {
			output = "-O -P --output-document --directory-prefix"
		}
		if file := lastOr(cmdline.Parse(args, output+" -X -H -d").Values(output), "-"); file != "-" {
			w.checkWrites(s, file)
		}
	}
}

func (w *walker) checkCopy(name string, args []string, s shell) {
	const into = "-t --target-directory"
	o := cmdline.Parse(args, "-e --exclude --include"+onlyIf(name != "rsync", " "+into)+onlyIf(name == "install", " -m -o -g"))
	sources, target := o.Operands, lastOr(o.Values(onlyIf(name != "rsync", into)), "")
	switch {
	case name == "install" && o.Has("-d"):
		w.checkWrites(s, sources...)
	case target == "" && len(sources) > 1:
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	case target == "" && name == "ln":
		target = "."
	}
	if name == "ln" && o.Has("-n -h -T") { // the link itself is replaced
		w.checkRemovals(s, target)
	} else {
		w.checkWrites(s, target)
	}
	if name == "mv" || o.Has(onlyIf(name == "rsync", "--remove-source-files")) {
		w.checkRemovals(s, sources...)
	}
}

func onlyIf(when bool, flags string) string {
	if when {
		return flags
	}
	return ""
}

func lastOr(values []string, otherwise string) string {
	if len(values) == 0 {
		return otherwise
	}
	return values[len(values)-1]
}
