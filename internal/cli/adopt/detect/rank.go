package detect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/workflow"
)

// The weights of what speaks against a job.
const (
	slight  = 1
	minor   = 4
	notable = 12
	side    = 40  // with this much, a job is not taken for the main suite
	noTests = 200 // more than all else
)

// demerit is one reason for which a job is less likely to be the main suite.
type demerit struct {
	weight int
	reason string
}

type demerits []demerit

func (d *demerits) add(weight int, format string, args ...any) {
	if weight > 0 {
		*d = append(*d, demerit{weight, fmt.Sprintf(format, args...)})
	}
}

func (d demerits) total() (sum int) {
	for _, one := range d {
		sum += one.weight
	}
	return sum
}

func (d demerits) worst() demerit {
	if len(d) == 0 {
		return demerit{}
	}
	return slices.MaxFunc(d, func(a, b demerit) int { return cmp.Compare(a.weight, b.weight) })
}

// isUnusual reports whether the job runs the suite under unusual conditions, or another suite.
func (j *job) isUnusual() bool { return j.demerits.worst().weight >= notable }

func (j *job) isSide() bool { return j.demerits.worst().weight >= side }

func (j *job) mayTest() bool { return j.demerits.total() < noTests }

// rank tries each job and puts the likeliest main suite first. Of equals, the one with the wider matrix is first, and then
// the one that is first in its file.
func (r *repository) rank(jobs []*job) {
	for _, j := range jobs {
		j.trial = r.bestTrial(j, r.machine.typical())
		j.judgeTests()
		j.judgeSchedule()
		j.judgeNames()
		j.judgeSystem(r.machine.system)
	}
	slices.SortStableFunc(jobs, func(a, b *job) int {
		return cmp.Or(cmp.Compare(a.demerits.total(), b.demerits.total()), cmp.Compare(len(b.Variants), len(a.Variants)))
	})
}

// judgeTests goes by what the job runs.
func (j *job) judgeTests() {
	d := &j.demerits
	main, found := j.trial.mainTests()
	switch {
	case found:
		*d = append(*d, main.demerits()...)
	case j.Calls != "" && wordsOf(j.ID+" "+path.Base(j.Calls)).has(testWords+" build main ci go") && !wordsOf(j.ID).has("pre versions matrix"):
		d.add(minor, "its steps are in another repository")
	case j.Problem != "" && wordsOf(j.ID).has(testWords):
		d.add(minor, "its steps cannot be read")
	case j.claimsTests():
		d.add(minor, unknownTests)
		j.trial.lacks = cmp.Or(j.trial.lacks, unknownTests)
	case j.trial.unreadAction() != "":
		d.add(noTests, "its tests may be in an action that is not run: %s", j.trial.unreadAction())
	default:
		d.add(noTests, "it runs no tests that slotkit knows")
	}
	j.isUnproven = !found && j.mayTest()
	for _, step := range j.trial.steps {
		switch action := actionName(step.Uses); {
		case action == "actions/checkout" && step.With["repository"] != "" && !placeholder().MatchString(step.With["repository"]):
			d.add(notable, "it checks out %s", step.With["repository"])
		case strings.Contains(action, "toolchain") && strings.Contains(step.Uses+step.With["toolchain"], "nightly"):
			d.add(minor, "it needs a nightly toolchain")
		}
	}
	if j.trial.variant.Tolerant {
		// Many projects set continue-on-error on their main job, to have the whole matrix run.
		d.add(minor+slight, "CI lets it fail")
		j.trial.lacks = cmp.Or(j.trial.lacks, "CI lets it fail")
	}
}

const unknownTests = "none of its commands is known to run tests"

// claimsTests reports whether the job, or one of its scripts, is named for tests and nothing else.
func (j *job) claimsTests() bool {
	onlyTests := func(name string) bool {
		named := wordsOf(name)
		return named.has(testWords) && len(named.without(testWords+" run execute the all suite build and")) == 0
	}
	return slices.ContainsFunc(j.trial.steps, func(s step) bool {
		return s.runs() && (onlyTests(s.Name) || onlyTests(j.ID) && !wordsOf(j.fileName()).has(checkWords))
	})
}

// narrowing matches the options with which a test runner takes a part of a suite.
var narrowing = lazyRegexp(`\s(--(test|group|filter|manifest-path|package|shard|ignored|doc|grep|prefix)|-run|-pl|-k)([ =]|$)`)

// demerits lists what speaks against a step's being the main suite.
func (s step) demerits() (d demerits) {
	best := slices.MinFunc(s.tests, func(a, b string) int { return cmp.Compare(commandDemerits(a).total(), commandDemerits(b).total()) })
	d = commandDemerits(best)
	if name := wordsOf(s.Name); !strings.HasPrefix(strings.TrimSpace(s.Script), s.Name) && !conjunction().MatchString(s.Name) && name.has(sideWords) {
		d.add(minor, "its tests are named %q", s.Name)
	}
	if dir := path.Clean(s.Dir); dir != "." && !strings.Contains(dir, "$") {
		d.add(minor+weightOf(wordsOf(dir)), "it tests only %s", dir)
	}
	if s.Uses != "" {
		d.add(slight, "an action runs its tests")
	}
	if s.Tolerant {
		d.add(side, "CI lets its tests fail")
	}
	return d
}

// option matches a command's options and assignments, whose words say how the tests run and not which.
var option = lazyRegexp(`(^|\s)((--(exclude|skip|ignore|features|target)[\w-]*|-x)\s+\S+|-\S+|\w+=\S*)`)

var qualifiedTask = lazyRegexp(`\s(?:tests?[:_-](\w+)|([a-z]+)Test)(?:\s|$)`)

// namesPart reports whether a command runs a task for some of the tests, as test:node and jsTest are beside test.
func namesPart(command string) bool {
	found := qualifiedTask().FindStringSubmatch(command)
	return found != nil && !oneOf(found[1]+found[2], testWords+" all ci full jvm race")
}

// runnerVersion matches the id of a job that tries another version of the test runner.
var runnerVersion = lazyRegexp(`(?i)(rspec|pytest|phpunit|jest|vitest|mocha)[_-]?v?\d+$`)

func commandDemerits(command string) (d demerits) {
	named := wordsOf(option().ReplaceAllString(command, " "))
	switch {
	case named.has(sideWords) && !named.has("unit tests") || strings.Contains(command, " -bench") || strings.Contains(command, " -fuzz"):
		d.add(side, "it runs `%s`", command)
	case named.has("integration functional"):
		d.add(notable, "it runs `%s`", command)
	case narrowing().MatchString(command):
		d.add(minor, "`%s` runs a part of the tests", command)
	case named.has("coverage cov cover llvm tarpaulin coveralls"):
		d.add(slight, "it measures coverage")
	case namesPart(command):
		d.add(2*slight, "`%s` may run a part of the tests", command)
	}
	return d
}

// judgeSchedule goes by when the job runs.
func (j *job) judgeSchedule() {
	d := &j.demerits
	onPullRequest := j.triggers.pullRequest && mayRunOn("pull_request", j.Conditions)
	onPush := j.triggers.push && mayRunOn("push", j.Conditions)
	switch {
	case !onPullRequest && !onPush:
		d.add(2*side, "its `if` keeps it from ordinary pushes and pull requests")
	case !onPullRequest:
		d.add(2*minor, "it does not run on pull requests")
	}
	if paths := j.triggers.paths; len(paths) > 0 {
		weight := 2 * minor
		if slices.ContainsFunc(paths, sourcePath().MatchString) || len(paths) > 5 {
			weight = slight
		}
		d.add(weight, "it runs only for changes to %s", paths[0])
	}
}

var (
	sourcePath  = lazyRegexp(`^(\./)?(\*\*|(src|lib|tests?|spec|packages|crates)/)`)
	conjunction = lazyRegexp(`(?i)[&+,]|(^|[^a-z])(and|with)([^a-z]|$)`)
)

// weightOf is how far a name's words lead away from the main suite.
func weightOf(name words) int {
	switch {
	case name.has(sideWords):
		return side
	case name.has(variantWords), name.has(checkWords):
		return notable
	}
	return 0
}

// judgeNames goes by the names of the job and its workflow. The plainest are those of the main suite.
func (j *job) judgeNames() {
	d := &j.demerits
	if runnerVersion().MatchString(j.ID) {
		d.add(notable, "it is named for one version of the test runner")
	}
	for _, names := range [][]string{append([]string{j.ID}, j.Names...), {j.fileName(), j.title}} {
		var worst demerits
		for i, name := range names {
			named := wordsOf(name)
			weight := weightOf(named)
			if conjunction().MatchString(name) && named.has(testWords+" build ci") { // as in "test and docs"
				weight = min(weight, slight)
			}
			if i > 0 && wordsOf(names[0]).has(testWords) && weightOf(wordsOf(names[0])) == 0 { // a title may describe more than the id
				weight = min(weight, notable)
			}
			worst.add(weight, "it is named for %s", cmp.Or(named.first(sideWords), named.first(variantWords), named.first(checkWords)))
		}
		extra := wordsOf(names[0]).without(plainWords)
		worst.add(min(len(extra), 2)*minor, "it is named for %s", strings.Join(extra, " "))
		d.add(worst.worst().weight, "%s", worst.worst().reason)
	}
	if strings.ContainsAny(j.ID, "0123456789") {
		d.add(slight, "it is named for one version")
	}
	if !wordsOf(j.ID + " " + strings.Join(j.Names, " ")).has(testWords) {
		d.add(2*slight, "its name does not say that it tests")
	}
}

// judgeSystem goes by where the job runs. A job for another system still tells what the main suite is.
func (j *job) judgeSystem(home string) {
	d := &j.demerits
	switch variant := j.trial.variant; {
	case len(j.Variants) == 0:
	case !runsOn(home, variant):
		j.isForeign = true
		d.add(side, "it is for %s", variant.System)
	case variant.System != home && variant.System != "":
		d.add(minor, "it is for %s", variant.System)
	case foreignArch().MatchString(variant.Labels + " " + j.ID):
		d.add(notable, "it is for another processor")
	}
}

// runsOn reports whether a combination may be the gate on a system. Linux is the natural gate for a Mac that has no job.
func runsOn(home string, variant workflow.Variant) bool {
	return variant.System == "" || variant.System == home || variant.System == linux
}

func actionName(uses string) string {
	name, _, _ := strings.Cut(strings.ToLower(uses), "@")
	return name
}
