package codex

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/homedir"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/skill"
)

const (
	workPrompt = "Work on this slot's card, by the work-queue skill in your instructions."

	// maxInstructions leaves room for quoting in one argument, of which Linux takes 128 KiB.
	maxInstructions = 100 << 10
)

//go:embed instructions.md
var addendum string

func skillOf(s driver.Setup, variant skill.Variant) skill.Skill {
	return skill.Skill{
		Variant:      variant,
		Overrides:    s.Config.Skill,
		Instructions: s.Config.Instructions,
		Edits:        []string{skill.RootVariable, filesIn(s.Dir), "the Edit and Write tools", "`apply_patch`"},
		Addendum:     skill.InSessionsCommand(addendum),
	}
}

func (c codex) Command(l driver.Launch) (*exec.Cmd, error) {
	client, err := findClient(l.Setup, l.Worktree)
	if err != nil {
		return nil, err
	}
	ctx := context.Background()
	s, err := sessionSettings(ctx, l)
	if err != nil {
		return nil, err
	}
	user, err := client.addHooks(ctx, s, c.Files(l.Dir).Binary, sessionHandlers(l.Headless))
	if err != nil {
		return nil, err
	}
	if l.Task != driver.Chat { // in which a person can log in
		if err := client.requireLogin(user, l.Headless); err != nil {
			return nil, err
		}
	}
	if err := instruct(s, l, user); err != nil {
		return nil, err
	}
	if err := forgetOwnCalls(filesIn(l.Dir)); err != nil {
		return nil, err
	}
	own := session{Files: filesIn(l.Dir), Worktree: l.Worktree, Sealed: l.Config.Sandbox}
	if !l.Headless {
		own.Queue = client.launcher()
		client.declineOffers(ctx, s)
	}
	added := slices.Concat(l.Env, []string{own.entry()})
	if l.Scratch != "" { // Mage compiles on each run, and the slot's folder is read-only in the sandbox
		added = append(added, "MAGEFILE_CACHE="+filepath.Join(l.Scratch, ".mage"))
	}
	s["shell_environment_policy.set"] = variables(added) // the user's policy may pass on only a few
	cmd := exec.Command(client.command[0], slices.Concat(client.command[1:], s.flags(), taskArgs(l))...)
	cmd.Dir = l.Worktree
	cmd.Env = slices.Concat(withLastOnPath(environ(), filepath.Dir(c.Files(l.Dir).Binary)), added)
	return cmd, nil
}

func sessionSettings(ctx context.Context, l driver.Launch) (settings, error) {
	repo, err := git.Open(ctx, l.Worktree)
	if err != nil {
		return nil, err
	}
	s := baseSettings(l.Checkout, l.Worktree)
	s["approval_policy"] = "on-request" // under never, slotkit's own commands could not leave the sandbox
	s[retriesForEver] = false
	box := worktreeSandbox(ctx, l.Worktree, l.Scratch)
	box.openGit(repo, l.Checkout)
	box.open(homedir.MakeCommitCaches()...)
	box.network = !l.Config.Sandbox // without it, a test cannot even listen on loopback
	box.apply(s)
	return s, nil
}

// declineOffers has the terminal take its offers of another model as answered. Each is a dialog that fires no hook.
func (c client) declineOffers(ctx context.Context, s settings) {
	offers, err := c.upgrades(ctx)
	logging.Dropped(err, "list the models that have a newer one") // most have none
	s["notice.model_migrations"] = offers
	s["notice.hide_rate_limit_model_nudge"] = true
}

// instruct adds the skill to the user's own instructions, since no flag adds a skill. A repository that has only a
// CLAUDE.md gives the same rules to both agents.
func instruct(s settings, l driver.Launch, user survey) error {
	if err := skillOf(l.Setup, l.Skill).Write(filesIn(l.Dir)); err != nil {
		return err
	}
	s["project_doc_fallback_filenames"] = append(user.fallbacks, "CLAUDE.md")
	if l.Task == driver.Chat {
		return nil
	}
	page, err := os.ReadFile(skill.File(filesIn(l.Dir)))
	if err != nil {
		return err
	}
	instructions := strings.TrimSpace(fmt.Sprintf("%s\n\n# The work-queue skill\n\n%s", user.instructions, withoutFrontMatter(string(page))))
	if len(instructions) > maxInstructions {
		return exit.Usagef("the skill and its instructions have %d KiB, and %s can be given %d: shorten agent.skill or agent.instructions",
			len(instructions)>>10, name, maxInstructions>>10)
	}
	s["developer_instructions"] = instructions
	return nil
}

func withoutFrontMatter(page string) string {
	if rest, found := strings.CutPrefix(page, "---\n"); found {
		if _, body, closed := strings.Cut(rest, "\n---\n"); closed {
			return strings.TrimSpace(body)
		}
	}
	return page
}

// taskArgs always name the folder: a conversation that began in another worktree would else ask which to use.
func taskArgs(l driver.Launch) []string {
	args := []string{"--no-daemon", "--cd", l.Worktree}
	if l.Headless {
		args = append(args, "exec", "--json")
	}
	if l.SessionID != "" {
		args = append(args, "resume", l.SessionID)
	}
	switch l.Task {
	case driver.Work:
		args = append(args, "--", workPrompt)
	case driver.Resume:
		args = append(args, "--", skill.ResumePrompt)
	}
	return args
}

func variables(entries []string) map[string]string {
	all := map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		all[name] = value
	}
	return all
}

func withLastOnPath(env []string, dir string) []string {
	for i, entry := range env {
		if strings.HasPrefix(entry, "PATH=") {
			env[i] += string(os.PathListSeparator) + dir
		}
	}
	return env
}
