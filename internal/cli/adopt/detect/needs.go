package detect

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var (
	buildCommand = lazyRegexp(`(?m)(^|[\s;&(])(\./(configure|autogen\.sh)|cmake +-|cmake +\.|meson +setup|(npm|pnpm|yarn)( +run)? +(build|compile)|rake +compile)`)
	toolInstall  = lazyRegexp(`\b(?:go +(?:install|get)|cargo +b?install)((?: +[^\s;&|]+)+)`)
	assignment   = lazyRegexp(`\b([A-Za-z_]\w*)(?:=|<<)`)
	// calledVariable matches a variable that is run or sourced.
	calledVariable = lazyRegexp(`(?m)^\s*(?:source +|\. +)?"?\$\{?([A-Z_]+)\}?"?(?:\s|$)`)
	plainMkdir     = lazyRegexp(`(?m)^(mkdir +[\w.][\w./-]*) *(&&|;|$)`)
	reportCommand  = lazyRegexp(`(?i)cover|codecov|lcov|sonar|upload|artifact|GITHUB_STEP_SUMMARY`)
)

// builds reports whether a script configures or builds what tests then run.
func builds(script string) bool { return buildCommand().MatchString(script) }

// missing says what a step needs that an earlier step, which is not run, would have provided.
func missing(s step, earlier []step) string {
	provided := s.Script
	for _, before := range earlier {
		if before.runs() && before.leftOut == "" {
			provided += "\n" + before.Script
		}
	}
	isUnset := func(name string) bool {
		_, set := s.Env[name]
		return !set && !strings.Contains(provided, name+"=") && !strings.Contains(provided, name+"<<")
	}
	for _, before := range earlier {
		if before.leftOut == "" {
			continue
		}
		for _, name := range exports(before.Script) {
			if isUnset(name) && regexp.MustCompile(`\$(`+name+`\b|\{`+name+`\})`).MatchString(s.Script) {
				return fmt.Sprintf("it needs $%s from %q, which is left out", name, before.Name)
			}
		}
		for _, tool := range installedTools(before.Script) {
			if calls(s.Script, tool) {
				return fmt.Sprintf("it needs %s from %q, which is left out", tool, before.Name)
			}
		}
	}
	for _, call := range calledVariable().FindAllStringSubmatch(strings.ReplaceAll(s.Script, "\\\n", " "), -1) {
		if name := call[1]; isUnset(name) && !oneOf(name, "SHELL CC CXX") {
			return fmt.Sprintf("it runs $%s, which an action sets", name)
		}
	}
	return ""
}

// exports lists the variables that a script may hand to later steps.
func exports(script string) (names []string) {
	if strings.Contains(script, "_ENV") {
		for _, found := range assignment().FindAllStringSubmatch(script, -1) {
			names = append(names, found[1])
		}
	}
	return names
}

var majorVersion = lazyRegexp(`/v\d+$`)

// installedTools lists the programs that a script builds from source, and that a developer is unlikely to have.
func installedTools(script string) (tools []string) {
	for _, install := range toolInstall().FindAllStringSubmatch(script, -1) {
		for argument := range strings.FieldsSeq(install[1]) {
			name, _, _ := strings.Cut(argument, "@")
			name = strings.TrimPrefix(path.Base(majorVersion().ReplaceAllString(name, "")), "cargo-")
			if name != "" && name[0] >= 'a' && name[0] <= 'z' {
				tools = append(tools, name)
			}
		}
	}
	return tools
}

// calls reports whether a script has a program's name as a word, or at the end of a path.
func calls(script, program string) bool {
	return slices.ContainsFunc(strings.Fields(script), func(word string) bool { return path.Base(strings.Trim(word, `@"'();`)) == program })
}

// onlyReports tells a step that comes after the tests to hand on their results. What it writes would cost the receipt.
func onlyReports(s step, earlier []step) string {
	followsTests := slices.ContainsFunc(earlier, func(before step) bool { return len(before.tests) > 0 })
	enforces := strings.Contains(s.Script, "fail-under") || wordsOf(s.Name).has("check enforce threshold verify")
	if followsTests && len(s.tests) == 0 && !enforces && reportCommand().MatchString(s.Name+"\n"+s.Script) {
		return "it only reports on the tests"
	}
	return ""
}

// otherLayout says how the files on which a job works differ from a checkout of the repository, or is "".
func (r *repository) otherLayout(steps []step) string {
	for _, s := range steps {
		if dir := path.Clean(s.With["path"]); actionName(s.Uses) == "actions/checkout" && dir != "." && s.With["repository"] == "" {
			return "it works on a checkout in " + dir
		}
		if len(s.tests) > 0 {
			break
		}
	}
	return ""
}

// lacks says what CI gives the tests and the gate does not, or is "".
func (r *repository) lacks(t trial, main step) string {
	if t.variant.Container != "" {
		return "it runs in the container " + t.variant.Container
	}
	if len(t.variant.Services) > 0 {
		return "it needs the services " + strings.Join(t.variant.Services, ", ")
	}
	if len(main.tests) == 0 {
		return ""
	}
	for _, s := range t.kept() {
		if found := plainMkdir().FindStringSubmatch(s.Script); found != nil && !strings.Contains(s.Script, "rm -") {
			return fmt.Sprintf("it needs a fresh checkout, as `%s` fails the second time; give it -p in the workflow", found[1])
		}
	}
	recipes := r.recipes(main.Script)
	for _, s := range t.steps[:slices.IndexFunc(t.steps, func(s step) bool { return s.Name == main.Name })] {
		action := actionName(s.Uses)
		switch {
		case strings.HasSuffix(action, "/download-artifact"):
			return "it tests what another job has built"
		case action == "actions/checkout" && s.With["repository"] != "" && !placeholder().MatchString(s.With["repository"]):
			return "it needs a checkout of " + s.With["repository"]
		case s.leftOut == "":
		case builds(s.Script) && !slices.ContainsFunc(t.kept(), func(kept step) bool { return builds(kept.Script) && !strings.Contains(kept.Script, "--build") }):
			return fmt.Sprintf("its tests need the build in %q, which is left out: %s", s.Name, s.leftOut)
		}
		for _, tool := range installedTools(s.Script) {
			if s.leftOut != "" && calls(recipes, tool) {
				return fmt.Sprintf("its tests need %s from %q, which is left out: %s", tool, s.Name, s.leftOut)
			}
		}
	}
	return ""
}

// recipes returns the text of the Makefile's targets that a script names.
func (r *repository) recipes(script string) (all string) {
	if !mentions(script, "make") {
		return ""
	}
	targets := parseMakefile(folder{tree: r.files}.texts(makefileNames()...)).tasks
	for _, name := range targets.namedIn(script) {
		all += targets[name]
	}
	return all
}
