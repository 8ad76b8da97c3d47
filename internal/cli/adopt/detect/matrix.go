package detect

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/workflow"
)

// maxTrials bounds the combinations of one job whose steps are read.
const maxTrials = 8

var (
	foreignArch = lazyRegexp(`(?i)(^|[^a-z0-9])(i[3-6]86|x86([^_-]|$)|x32|386|32-?bit|arm(v\d|el|hf|-unknown|-linux)|thumb|mips|powerpc|ppc|riscv|s390|sparc|loong|wasm|wasi)`)
	arm64       = lazyRegexp(`(?i)arm64|aarch64|-arm\b`)
	x64         = lazyRegexp(`(?i)x86[_-]64|amd64|x64`)
	otherSystem = lazyRegexp(`(?i)(^|[^a-z])(windows|win(32|64)?|msvc|mingw|(free|open|net)bsd|android|ios|solaris|illumos)([^a-z]|$)`)
	systemValue = lazyRegexp(`(?i)ubuntu|linux|mac|darwin|osx`)
	freeThreads = lazyRegexp(`^3\.\d+t$`)
)

// systemByName tells the system of a job whose runner's labels are not the usual ones, or is "".
func systemByName(name string) string {
	if found := otherSystem().FindStringSubmatch(name); found != nil {
		return found[2]
	}
	if wordsOf(name).has("mac macos osx darwin") {
		return macOS
	}
	return ""
}

// misfit is how badly a combination fits a machine: 0 for an ordinary one on its system.
func (m machine) misfit(variant workflow.Variant) (weight int) {
	count := func(applies bool, add int) {
		if applies {
			weight += add
		}
	}
	count(!runsOn(m.system, variant), 10*noTests)
	count(variant.System != m.system, noTests)
	count(variant.Tolerant, 2*noTests)
	count(variant.Container != "" || len(variant.Services) > 0, side)
	count(m.arch != "arm64" && arm64().MatchString(variant.Labels), side)
	for key, value := range variant.Matrix {
		named := wordsOf(value)
		count(foreignArch().MatchString(value) || otherSystem().MatchString(value), 2*side)
		count(m.arch != "arm64" && arm64().MatchString(value) || m.arch == "arm64" && x64().MatchString(value), side)
		count(named.has(sideWords) || named.has(variantWords) || named.has(checkWords+" pinned") || freeThreads().MatchString(value), notable)
		count(named.has("postgres postgresql mysql mariadb mongodb oracle mssql sqlserver"), notable)
		count(value == "true" && wordsOf(key).has(variantWords+" "+sideWords+" allow failure failures"), notable)
		count(value == "true" && wordsOf(key).has("skip no disable"), notable)
		count(strings.Contains(value, "--no-default-features"), minor)
	}
	return weight
}

// languageOf returns the language whose version a key of a matrix holds, or "".
func languageOf(key string) string {
	named := wordsOf(key[strings.LastIndex(key, ".")+1:])
	for language, names := range map[string]string{
		"python": "python py pyver", "node": "node nodejs", "go": "go golang", "ruby": "ruby", "java": "java jdk", "php": "php",
		"dotnet": "dotnet", "rust": "rust toolchain",
	} {
		if rest := named.without("version versions ver v matrix config"); len(rest) == 1 && rest.has(names) {
			return language
		}
	}
	return ""
}

// toolchainFit orders a combination's toolchain version: the installed one, then one that is called stable, then by number.
func (m machine) toolchainFit(variant workflow.Variant) []int {
	for _, key := range slices.Sorted(maps.Keys(variant.Matrix)) {
		language, value := languageOf(key), variant.Matrix[key]
		if language == "" {
			continue
		}
		fit := numbersIn(value)
		var installed []int
		if m.version != nil {
			installed = numbersIn(m.version(language))
		}
		shared := min(len(fit), len(installed), 2)
		switch {
		case shared > 0 && slices.Equal(fit[:shared], installed[:shared]):
			return []int{2}
		case wordsOf(value).has("stable lts latest current"):
			return []int{1}
		}
		return append([]int{0}, fit...)
	}
	return []int{0}
}

func numbersIn(version string) (numbers []int) {
	for part := range strings.SplitSeq(versionNumber().FindString(version), ".") {
		if n, err := strconv.Atoi(part); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

// byFit returns a job's combinations, the best for a machine first.
func (m machine) byFit(variants []workflow.Variant) []workflow.Variant {
	type rated struct {
		workflow.Variant
		misfit int
		fit    []int
	}
	var all []rated
	for _, variant := range variants {
		all = append(all, rated{variant, m.misfit(variant), m.toolchainFit(variant)})
	}
	slices.SortStableFunc(all, func(a, b rated) int {
		return cmp.Or(cmp.Compare(a.misfit, b.misfit), slices.Compare(b.fit, a.fit), cmp.Compare(len(a.Matrix), len(b.Matrix)))
	})
	var sorted []workflow.Variant
	for _, one := range all {
		sorted = append(sorted, one.Variant)
	}
	return sorted
}

// bestTrial tries the combinations that fit best, until one runs the tests here.
func (r *repository) bestTrial(j *job, m machine) trial {
	if len(j.Variants) == 0 {
		problem, _, _ := strings.Cut(j.Problem, ": write them") // init does that itself
		return trial{obstacle: cmp.Or(problem, "its `if` is false")}
	}
	sorted := m.byFit(j.Variants)
	var best trial
	for i, variant := range sorted[:min(len(sorted), maxTrials)] {
		if i > 0 && m.misfit(variant) >= m.misfit(sorted[0])+side {
			break
		}
		t := r.try(j, variant, allKeys(j.Variants, variant))
		if i == 0 || t.grade() > best.grade() {
			best = t
		}
		if best.grade() == runsMainTests {
			break
		}
	}
	return best
}

// allKeys returns the lines of gate.matrix that leave only one combination. A key that only others have is empty.
func allKeys(variants []workflow.Variant, chosen workflow.Variant) map[string]string {
	lines := map[string]string{}
	for _, variant := range variants {
		for key := range variant.Matrix {
			lines[key] = chosen.Matrix[key]
		}
	}
	return lines
}

// fewestKeys drops the lines of gate.matrix that make no difference here, so that CI can change them freely. Those that
// name a system go first: without them, a teammate on the other system gets that system's combination.
func (r *repository) fewestKeys(j *job, t trial) map[string]string {
	settings := t.settings
	drop := func(keys ...string) {
		fewer := maps.Clone(settings.Matrix)
		maps.DeleteFunc(fewer, func(key, _ string) bool { return slices.Contains(keys, key) })
		if len(fewer) < len(settings.Matrix) && r.isEnough(j, t, fewer) {
			settings.Matrix = fewer
		}
	}
	keys := slices.Sorted(maps.Keys(settings.Matrix))
	drop(keys...)
	drop(slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return !systemValue().MatchString(settings.Matrix[key]) })...)
	for _, goesFirst := range []func(key string) bool{
		func(key string) bool { return systemValue().MatchString(settings.Matrix[key]) },
		func(key string) bool { return settings.Matrix[key] == "" },
		func(string) bool { return true },
	} {
		for _, key := range keys {
			if _, left := settings.Matrix[key]; left && goesFirst(key) {
				drop(key)
			}
		}
	}
	return settings.Matrix
}

// isEnough reports whether some lines of gate.matrix give the trial's steps here, and on the other system leave no value
// open and still run the tests.
func (r *repository) isEnough(j *job, t trial, matrix map[string]string) bool {
	scripts := func(settings config.Gate) (all []string) {
		previews, err := j.Previews(settings, r.machine.system)
		for _, p := range previews {
			if err == nil && (p.NotRun == "" || p.Ambiguous) {
				all = append(all, p.Alias, p.Script, p.Dir, p.Problem)
			}
		}
		return all
	}
	fewer := t.settings
	fewer.Matrix = matrix
	if !slices.Equal(scripts(fewer), scripts(t.settings)) {
		return false
	}
	there, err := r.steps(j, fewer, r.otherSystem())
	for _, name := range fewer.Skip {
		if !slices.ContainsFunc(there, func(s step) bool { return s.Name == name || s.Alias == name }) {
			return false
		}
	}
	runsTests := func(s step) bool { return s.runs() && len(s.tests) > 0 && s.fault() == "" }
	isKept := func(s step) bool {
		return slices.ContainsFunc(t.kept(), func(kept step) bool { return kept.Alias == s.Alias })
	}
	return err == nil && !slices.ContainsFunc(there, func(s step) bool { return s.Ambiguous || s.fault() != "" && isKept(s) }) &&
		(slices.ContainsFunc(there, runsTests) || !slices.ContainsFunc(t.kept(), runsTests))
}

func (r *repository) otherSystem() string {
	if r.machine.system == macOS {
		return linux
	}
	return macOS
}
