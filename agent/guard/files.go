package guard

import (
	"path/filepath"
	"slices"
	"strings"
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
		w.checkRemovals(s, getopt(args, "").operands...)
	case "touch", "mkdir", "mkfifo", "truncate":
		w.checkWrites(s, getopt(args, "-r -d -t -s --reference --date --size"+onlyIf(name != "touch", " -m --mode")).operands...)
	case "tee", "sponge":
		w.checkWrites(s, getopt(args, "").operands...)
	case "chmod", "chown", "chgrp":
		o := getopt(args, "")
		w.checkWrites(s, o.from(min(1, max(0, len(o.operands)-1)))...) // in `chmod -x file` the mode looks like a flag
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
		o := getopt(args, scripts+" -i? -I? -M?")
		if files := slices.DeleteFunc(o.operands, func(file string) bool { return file == "" }); o.has("-i --in-place") && len(files) > 0 { // BSD's -i ''
			if !o.has(scripts) {
				files = files[1:]
			}
			w.checkWrites(s, files...)
		}
	case "gofmt", "goimports", "gofumpt", "shfmt", "prettier":
		if slices.Contains(args, "-w") || slices.Contains(args, "--write") {
			w.checkWrites(s, getopt(args, "").operands...)
		}
	case "patch":
		if o := getopt(args, "-d -i -o -p --directory --input --output"); !o.has("--dry-run") {
			w.checkWrites(s.cd(lastOr(o.values("-d --directory"), ".")), lastOr(o.values("-o --output"), lastOr(o.operands[:min(1, len(o.operands))], ".")))
		}
	case "tar":
		if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
			args = slices.Concat([]string{"-" + args[0]}, args[1:])
		}
		if o := getopt(args, "-f -C --file --directory"); o.has("-x --extract") && !o.has("-O --to-stdout") {
			w.checkWrites(s, lastOr(o.values("-C --directory"), "."))
		} else if archive := lastOr(o.values("-f --file"), "-"); o.has("-c -r -u --create") && archive != "-" {
			w.checkWrites(s, archive)
		}
	case "unzip":
		if o := getopt(args, "-d"); !o.has("-l -p -t -v -Z") {
			w.checkWrites(s, lastOr(o.values("-d"), "."))
		}
	case "sort", "curl", "wget":
		output := "-o --output"
		if name == "wget" {
			output = "-O -P --output-document --directory-prefix"
		}
		if file := lastOr(getopt(args, output+" -X -H -d").values(output), "-"); file != "-" {
			w.checkWrites(s, file)
		}
	}
}

func (w *walker) checkCopy(name string, args []string, s shell) {
	const into = "-t --target-directory"
	o := getopt(args, "-e --exclude --include"+onlyIf(name != "rsync", " "+into)+onlyIf(name == "install", " -m -o -g"))
	sources, target := o.operands, lastOr(o.values(onlyIf(name != "rsync", into)), "")
	switch {
	case name == "install" && o.has("-d"):
		w.checkWrites(s, sources...)
	case target == "" && len(sources) > 1:
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
	case target == "" && name == "ln":
		target = "."
	}
	if name == "ln" && o.has("-n -h -T") { // the link itself is replaced
		w.checkRemovals(s, target)
	} else {
		w.checkWrites(s, target)
	}
	if name == "mv" || o.has(onlyIf(name == "rsync", "--remove-source-files")) {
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
