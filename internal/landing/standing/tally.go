package standing

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/text"
)

// maxNames is the limit on a list of checks, in columns.
const maxNames = 180

// Tally is the checks of a commit that count, by how they stand.
type Tally struct {
	All        []forge.Check
	Failed     []forge.Check
	Running    []forge.Check
	NotStarted []forge.Check
}

// Count leaves out the checks that the config ignores, unless the base requires them. It waits for slotkit's own
// release-note check only if that is required: the body's note was checked when it was written, and on a forge with no
// runner the check never starts.
func Count(checks []forge.Check, rules config.Land) (t Tally) {
	for _, check := range checks {
		if rules.Ignores(check.Name) && !check.Required {
			continue
		}
		t.All = append(t.All, check)
		switch {
		case check.State == forge.CheckPending && !check.Required && !IsCI(check):
		case check.NotStarted:
			t.NotStarted = append(t.NotStarted, check)
		case check.State == forge.CheckPending:
			t.Running = append(t.Running, check)
		case check.State == forge.CheckFailed:
			t.Failed = append(t.Failed, check)
		}
	}
	return t
}

// IsCI is false for the release-note check that init adds, which reads the body and tests nothing. GitHub names that
// after its job, or after its workflow while there is no job. Gitea names it after both, and the event.
func IsCI(check forge.Check) bool {
	name, _, _ := strings.Cut(check.Name, " (")
	return !slices.Contains([]string{"release-note", "Release note", "Release note / release-note"}, name)
}

// HasCI reports whether any check tests the commit.
func (t Tally) HasCI() bool { return slices.ContainsFunc(t.All, IsCI) }

// RequiresCI reports whether the forge, left to itself, would wait for any CI.
func (t Tally) RequiresCI() bool {
	return slices.ContainsFunc(t.All, func(c forge.Check) bool { return c.Required && IsCI(c) })
}

// AllQueued reports whether checks are pending, and none of them has a runner.
func (t Tally) AllQueued() bool {
	return len(t.Running) > 0 && !slices.ContainsFunc(t.Running, func(c forge.Check) bool { return !c.Queued })
}

// Jobs returns the names of checks without the event that started them, so that a branch's match a pull request's.
func Jobs(checks []forge.Check) (jobs []string) {
	for _, check := range checks {
		jobs = append(jobs, jobOf(check))
	}
	return jobs
}

func jobOf(check forge.Check) string { return text.Line(config.WithoutEvent(check.Name)) }

// Missing returns those of the jobs that have not reported.
func (t Tally) Missing(jobs []string) []string {
	reported := Jobs(t.All)
	return slices.DeleteFunc(slices.Clone(jobs), func(job string) bool { return slices.Contains(reported, job) })
}

// CIJobs returns the jobs that test the commit, sorted.
func (t Tally) CIJobs() []string {
	jobs := Jobs(slices.DeleteFunc(slices.Clone(t.All), func(c forge.Check) bool { return !IsCI(c) }))
	slices.Sort(jobs)
	return slices.Compact(jobs)
}

// Expecting is Pending for a commit on which the jobs are to run. A quick check can end before a slow one has reported.
func (t Tally) Expecting(jobs []string, needsCI bool) Pending {
	pending := t.Pending(needsCI)
	if missing := t.Missing(jobs); pending.IsZero() && len(missing) > 0 {
		return Pending{Checks: text.Fit(strings.Join(missing, ", "), maxNames), Silent: true}
	}
	return pending
}

// Only returns the tally of these jobs alone.
func (t Tally) Only(jobs []string) Tally {
	other := func(c forge.Check) bool { return !slices.Contains(jobs, jobOf(c)) }
	return Count(slices.DeleteFunc(slices.Clone(t.All), other), config.Land{})
}

// RunID identifies the run that ended on a commit. A check that is run again gets a higher id.
func (t Tally) RunID(commit string) string {
	if len(t.Failed) == 0 {
		return commit
	}
	first := slices.MinFunc(t.Failed, func(a, b forge.Check) int { return cmp.Compare(a.ID, b.ID) })
	return fmt.Sprintf("%s failed %d", commit, first.ID)
}

// Pending is what is still to come of a commit's checks. The zero value is nothing.
type Pending struct {
	Note   string // what else is known
	Checks string // the names of those that are awaited
	Silent bool   // none of those is known to have begun
}

// Pending returns what is still to come. needsCI is whether some CI must report.
func (t Tally) Pending(needsCI bool) Pending {
	switch {
	case len(t.Running) > 0:
		return Pending{Checks: Names(t.Running)}
	case !needsCI || t.HasCI():
		return Pending{}
	case len(t.All) > 0:
		return Pending{Silent: true, Note: "no checks yet, besides slotkit's own " + Names(t.All)}
	}
	return Pending{Silent: true, Note: "no checks yet"}
}

// IsZero reports whether nothing is to come.
func (p Pending) IsZero() bool { return p == Pending{} }

func (p Pending) String() string {
	switch {
	case p.Checks == "":
		return p.Note
	case p.Note == "":
		return "waiting for " + p.Checks
	}
	return p.Note + "; waiting for " + p.Checks
}

// Advice says how to keep this wait from running out again, as a sentence to append.
func (p Pending) Advice() string {
	switch {
	case p.Checks != "":
		return ". Raise land.timeout for a slow check, or list an optional one in land.ignore_checks"
	case p.Silent:
		return `. A repository with no CI sets land.checks = "gate"`
	}
	return ""
}

// Names lists checks on one line.
func Names(checks []forge.Check) string {
	var names []string
	for _, check := range checks {
		names = append(names, text.Line(check.Name))
	}
	return text.Fit(strings.Join(names, ", "), maxNames)
}

// NotStartedReason says why the forge did not start checks.
func NotStartedReason(checks []forge.Check) string {
	return fmt.Sprintf("CI did not start %s: %s", Names(checks), strings.TrimSuffix(text.Line(checks[0].Summary), "."))
}

// Retargeted says why slotkit leaves a pull request alone that targets another branch than base, or "".
func Retargeted(pull forge.Pull, base string) string {
	if pull.Base == base {
		return ""
	}
	return fmt.Sprintf("it targets %s, and slotkit lands only on %s: point it back at %[2]s, or merge it yourself", text.Line(pull.Base), base)
}
