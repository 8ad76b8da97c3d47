package shellscript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cmdline"
)

// interpret walks what a shell or another interpreter is given, and reports whether that is all that the call does.
func (w *walker) interpret(c call, input string) bool {
	switch {
	case cmdline.OneOf(c.name, cmdline.Shells):
		w.shell(c, input)
	case cmdline.OneOf(c.name, "python node ruby perl php tsx ts-node"):
		return w.otherInterpreter(c, input)
	case c.is("go run") && (strings.HasPrefix(c.Operand(1), ".") || strings.HasSuffix(c.Operand(1), ".go")):
		w.scriptFile(c, c.Operand(1), c.args[slices.Index(c.args, c.Operand(1))+1:])
	case c.is("go run") && strings.Contains(c.Operand(1), "."):
		module, _, _ := strings.Cut(c.Operand(1), "@")
		at := slices.Index(c.args, c.Operand(1))
		w.run(append([]string{path.Base(majorVersion().ReplaceAllString(module, ""))}, c.args[at+1:]...), c.state, "")
	case (strings.Contains(c.program, "/") || path.Ext(c.program) == ".py") && !isKnownProgram(c.name) && !c.isOutside(c.program):
		w.scriptFile(c, c.program, c.args)
	default:
		return false
	}
	return true
}

var majorVersion = lazyRegexp(`/v[0-9]+$`)

func (w *walker) shell(c call, input string) {
	args := slices.Clone(c.args)
	for i, arg := range args {
		if matchesAny("+[a-z] +[a-z][a-z]", arg) { // an option that is turned off
			args[i] = "-" + arg[1:]
		}
	}
	o := cmdline.ParseLeading(args, cmdline.ShellValued)
	switch {
	case o.Has("-n --version"):
	case o.Has("-c"):
		c.params = o.From(2)
		w.evaluate(o.Operand(0), c.state)
	case o.Operand(0) == downloaded:
		w.report(runsDownload, c.state)
	case o.Has("-s") || cmp.Or(o.Operand(0), "-") == "-":
		w.evaluate(input, c.state)
	default:
		w.scriptFile(c, o.Operand(0), o.From(1))
	}
}

var attachedModule = lazyRegexp(`^(-[bBEIsSuO]*m)(.+)`)

func (w *walker) otherInterpreter(c call, input string) bool {
	valued := map[string]string{"python": "-W -X", "php": "-d -c", "node": "-r --require --import --loader", "ruby": "-I -r"}[c.name]
	if flags := attachedModule().FindStringSubmatch(cmp.Or(c.args...)); c.name == "python" && flags != nil {
		c.args = slices.Concat(flags[1:], c.args[1:])
	}
	if c.name == "python" && strings.Contains(c.program, "/") {
		c.state = c.with("VIRTUAL_ENV", c.resolve(path.Dir(path.Dir(c.program))))
	}
	o := cmdline.ParseLeading(c.args, valued)
	switch {
	case input == downloaded && (cmp.Or(o.Operand(0), "-") == "-" || o.Dashes == 0 && slices.Contains(c.args, "--")) && !o.Has("-c -e -m -p -r"):
		w.report(runsDownload, c.state)
	case len(o.Operands) == 0, o.Has("-c -e -E -p -i") && !o.Has("-m"), slices.Contains(c.args, "--test"):
		w.inlineCode(strings.Join(c.args, " ")+input, c.state)
		return false
	case o.Operand(0) == "-":
		w.inlineCode(input, c.state)
	case c.name == "python" && o.Has("-m") && !isKnownProgram(o.Operand(0)) && namesTests(o.Operand(0)):
		w.namedTask(c, o.Operand(0))
	case c.name == "python" && o.Has("-m"):
		w.run(o.Operands, c.state, input)
	case c.name == "node" && slices.Contains(c.args, "--run"):
		w.run(append([]string{"npm", "run"}, o.Operands...), c.state, "")
	case isKnownProgram(programName(o.Operand(0))), strings.Contains(o.Operand(0), "node_modules/"):
		w.run(append([]string{strings.TrimSuffix(o.Operand(0), ".js")}, o.From(1)...), c.state, "")
	default:
		w.scriptFile(c, o.Operand(0), o.From(1))
	}
	return true
}

var (
	writeCall = lazyRegexp(`(?:(?:write|append)File(?:Sync)?|File\.write|file_put_contents)\(\s*['"]([^'"]+)['"]`)
	openCall  = lazyRegexp(`\b(?:open|Path)\(\s*['"]([^'"]+)['"]\s*(?:,\s*['"][wa]|\)\.write_)`)
)

// inlineCode finds the files that a few lines of another language write by name.
func (w *walker) inlineCode(code string, s state) {
	for _, found := range slices.Concat(writeCall().FindAllStringSubmatch(code, -1), openCall().FindAllStringSubmatch(code, -1)) {
		if reason := w.writing(s, found[1]); reason != "" {
			w.report(reason, s)
		}
	}
}

// scriptFile walks a shell script of the repository. Any other file is judged by its name.
func (w *walker) scriptFile(c call, file string, args []string) {
	name := strings.TrimPrefix(file, repoDir+"/")
	content, ok := w.read(c.state, file)
	if !ok && w.downloads[path.Base(file)] && (file != c.program || path.Ext(file) == ".sh") {
		w.report(runsDownload, c.state)
		return
	}
	if !ok || path.Base(file) == "configure" || !isShellScript(file, content, cmdline.OneOf(c.name, cmdline.Shells)) {
		script := w.newCall(append([]string{file}, args...), c.state)
		script.task = name
		script.isScript = true
		w.calls = append(w.calls, script)
		w.notePrefix(script)
		return
	}
	w.enter(c.resolve(file)+" "+strings.Join(args, " "), name, c.state, func(s state) {
		s.params = args
		functions := w.functions
		w.functions = map[string]function{}
		w.script(content, s.with("0", s.resolve(file)).with("BASH_SOURCE", s.resolve(file)))
		w.functions = functions
	})
}

// isOwnScript reports whether the program is a shell script of the repository, other than a build tool's wrapper.
func (w *walker) isOwnScript(c call) bool {
	if !strings.Contains(c.program, "/") || cmdline.OneOf(c.name, "mvn gradle sbt mill bazel") || w.isThrowaway(c.state, c.program) {
		return false
	}
	content, ok := w.read(c.state, c.program)
	return ok && isShellScript(c.program, content, false)
}

var shellShebang = lazyRegexp(`^#!.*\b(ba|da|k|a)?sh\b`)

func isShellScript(file, content string, givenToShell bool) bool {
	return shellShebang().MatchString(content) || !strings.HasPrefix(content, "#!") && (givenToShell || path.Ext(file) == ".sh")
}
