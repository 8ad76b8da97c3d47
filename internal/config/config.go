// Package config reads slotkit.toml.
package config

import (
	"fmt"
	"maps"
	"time"
)

const (
	// File is the config's name, at the repository's root.
	File = "slotkit.toml"
	// Version is the config format that this release reads.
	Version = 1
	// MaxSize is the limit on the file, in bytes.
	MaxSize = 1 << 20
)

// Config is slotkit.toml. The tags doc, enum, min and url describe each key to the validator and to the JSON schema.
type Config struct {
	Version  int      `toml:"version" min:"1" doc:"The format of this file."`
	Base     string   `toml:"base" doc:"The branch that cards land on. Default: the remote's HEAD, else the main checkout's branch."`
	Remote   string   `toml:"remote" doc:"The git remote that holds claims and branches. Where there is no origin, the repository itself does."`
	Forge    Forge    `toml:"forge" doc:"Where cards and pull requests live."`
	Cards    Cards    `toml:"cards" doc:"The queue."`
	Agent    Agent    `toml:"agent" doc:"How sessions are started."`
	Worktree Worktree `toml:"worktree" doc:"Each slot's worktree."`
	Plan     Plan     `toml:"plan" doc:"Specs and their approval."`
	Review   Review   `toml:"review" doc:"The fresh-context review."`
	PR       PR       `toml:"pr" doc:"Pull requests."`
	Land     Land     `toml:"land" doc:"How handed-off pull requests are merged."`
	Gate     Gate     `toml:"gate" doc:"The local gate."`
	Budget   Budget   `toml:"budget" doc:"Limits on time and cost. Zero means no limit."`
	Inbox    Inbox    `toml:"inbox" doc:"The page that the inbox command serves."`
	Notify   Notify   `toml:"notify" doc:"How you are notified of an ask."`
}

// Forge is the [forge] table.
type Forge struct {
	Kind    string   `toml:"kind" enum:",local,gitea,github" doc:"The kind of forge. Default: from the remote's URL, else local."`
	URL     string   `toml:"url" url:"" doc:"The forge's web address, if it cannot be derived from the remote's URL."`
	Repo    string   `toml:"repo" doc:"The repository as owner/name, if it cannot be derived from the remote's URL."`
	Refs    string   `toml:"refs" doc:"The ref namespace for claims and local cards."`
	Poll    Duration `toml:"poll" doc:"Time between polls of the forge. Default: as often as 150 requests an hour allow."`
	Trusted []string `toml:"trusted" doc:"Logins whose cards, comments and reviews reach the agent, besides those with write access."`
}

// Cards is the [cards] table.
type Cards struct {
	ReadyLabel  string   `toml:"ready_label" doc:"The label that makes a card ready."`
	MaxAttempts int      `toml:"max_attempts" min:"1" doc:"Attempts before a card is parked."`
	Backoff     Duration `toml:"backoff" doc:"The wait after a card's first failed attempt. It doubles with each further one."`
	Lease       Duration `toml:"lease" min:"1" doc:"How long a claim lasts without renewal. Slots renew at a third of it."`
}

// Agent is the [agent] table.
type Agent struct {
	Kind           string              `toml:"kind" enum:"claude,codex" doc:"The agent that a slot runs, unless it is started with --agent."`
	Command        []string            `toml:"command" min:"1" doc:"The command that starts the agent of agent.kind. slotkit appends its own flags and the prompt."`
	Commands       map[string][]string `toml:"commands" doc:"The command of each kind of agent, where you use more than one. Default: agent.command for agent.kind, else the kind's name."`
	PermissionMode string              `toml:"permission_mode" enum:"acceptEdits,auto,bypassPermissions,manual,dontAsk,plan" doc:"Claude Code's permission mode."`
	RemoteControl  bool                `toml:"remote_control" doc:"Start sessions with Remote Control."`
	AgentTeams     bool                `toml:"agent_teams" doc:"Turn on Claude Code's agent teams."`
	Allow          []string            `toml:"allow" doc:"More permission rules, in the agent's own syntax."`
	Sandbox        bool                `toml:"sandbox" doc:"Run shell commands in the agent's sandbox, with no dialog and no way out. A slot that has no sandbox refuses to start."`
	Patience       Duration            `toml:"patience" doc:"How long an ask may hold a slot. Then its card is set aside, or its permission denied. Zero is for ever."`
	Delegate       bool                `toml:"delegate" doc:"Let sessions give tasks to Codex, where it is installed and logged in."`
	Statusline     bool                `toml:"statusline" doc:"Show slotkit's statusline in place of your own."`
	Nudges         int                 `toml:"nudges" min:"0" doc:"How often a session that stops with its card unfinished is told to continue."`
	Messages       string              `toml:"messages" enum:"hold,deliver" doc:"Whether a message from one slot to another waits among the asks."`
	Instructions   string              `toml:"instructions" doc:"A Markdown file whose text is added to the work-queue skill."`
	Skill          string              `toml:"skill" doc:"A folder whose files replace those of the work-queue skill."`
}

// Worktree is the [worktree] table.
type Worktree struct {
	Dir         string   `toml:"dir" doc:"The folder for the slots' worktrees. Default: ../REPO.slots. A change applies from a slot's next card."`
	Copy        []string `toml:"copy" doc:"Ignored files to copy from the main checkout, such as .env. Globs are allowed."`
	Setup       string   `toml:"setup" doc:"A command that prepares a worktree, such as npm ci."`
	SetupInputs []string `toml:"setup_inputs" doc:"Globs of the files whose change reruns setup. Default: the usual manifests and lock files."`
	FirstPort   int      `toml:"first_port" min:"1024" doc:"The first port of slot 1's range."`
	Ports       int      `toml:"ports" min:"1" doc:"How many ports each slot gets."`
}

// Plan is the [plan] table.
type Plan struct {
	Approval    string   `toml:"approval" enum:"required,agent,off" doc:"Who approves a card's plan: a person, an agent that asks one only if it objects, or nobody."`
	Stale       string   `toml:"stale" enum:"ask,agent" doc:"Whether an agent may renew a person's approval of an unchanged spec, once the base has changed under it."`
	Prove       bool     `toml:"prove" doc:"Refuse a pull request whose tests also pass without its change."`
	ExemptLabel string   `toml:"exempt_label" doc:"The label that lets a small card go without a spec."`
	Tests       []string `toml:"tests" doc:"Globs of the files in which a rule id counts as cited. Default: the usual names of test files."`
}

// Review is the [review] table.
type Review struct {
	Required  bool     `toml:"required" doc:"Whether a card needs a passing review of its current diff."`
	Agent     string   `toml:"agent" enum:",codex" doc:"The agent that reviews. Default: the session's own, with a fresh context."`
	MaxRounds int      `toml:"max_rounds" min:"1" doc:"Failed reviews in one attempt before the card is parked."`
	Timeout   Duration `toml:"timeout" min:"1" doc:"How long a review by Codex may take."`
}

// PR is the [pr] table.
type PR struct {
	Template  string   `toml:"template" doc:"A text/template file that replaces the built-in pull request body."`
	Reviewers []string `toml:"reviewers" doc:"Who is asked to review each new pull request: logins, and teams as ORG/TEAM."`
}

// Land is the [land] table.
type Land struct {
	Mode         string   `toml:"mode" enum:"auto,manual" doc:"manual leaves merging to people."`
	Method       string   `toml:"method" enum:"squash,merge,rebase" doc:"The merge method. The local forge has no rebase."`
	Checks       string   `toml:"checks" enum:"forge,gate" doc:"gate lands on the local gate, for a repository with no CI. The local forge always does."`
	Batch        int      `toml:"batch" min:"1" doc:"How many waiting cards are checked together. 1 lands one at a time."`
	Retries      int      `toml:"retries" min:"0" doc:"How often a failure is run again before it counts."`
	Timeout      Duration `toml:"timeout" min:"1" doc:"How long to wait for a commit's checks."`
	IgnoreChecks []string `toml:"ignore_checks" doc:"Checks that may be red or pending, unless the base requires them. A * is any text."`
	Protect      []string `toml:"protect" doc:"More files, folders and globs whose change lands only once a person has allowed it."`
}

// Gate is the [gate] table.
type Gate struct {
	Workflow string            `toml:"workflow" doc:"An Actions file whose job supplies the first steps."`
	Job      string            `toml:"job" doc:"The job in that file. For a job of a reusable workflow, the calling job's id comes first, as in ci/unit."`
	Matrix   map[string]string `toml:"matrix" doc:"The values of the job's matrix to run with."`
	Skip     []string          `toml:"skip" doc:"Names of the job's steps to leave out."`
	Env      map[string]string `toml:"env" doc:"Environment variables for every step. They replace the workflow's, such as one that holds a secret."`
	Timeout  Duration          `toml:"timeout" min:"1" doc:"The timeout of a step that sets none."`
	Pools    map[string]int    `toml:"pools" doc:"How many steps of each pool may run at once on this machine."`
	Steps    []Step            `toml:"step" doc:"Steps, in order. One without run adjusts the job's step of that name."`
}

// EnvOf returns the variables that the config sets for a step.
func (g Gate) EnvOf(name string) map[string]string {
	env := map[string]string{}
	maps.Copy(env, g.Env)
	for _, step := range g.Steps {
		if step.Name == name {
			maps.Copy(env, step.Env)
		}
	}
	return env
}

// Step is one [[gate.step]].
type Step struct {
	Name    string            `toml:"name" doc:"The step's name."`
	Run     string            `toml:"run" doc:"The shell command."`
	Dir     string            `toml:"dir" doc:"The folder to run in, relative to the root."`
	Env     map[string]string `toml:"env" doc:"More environment variables."`
	Pool    string            `toml:"pool" doc:"The pool that the step waits for."`
	Timeout Duration          `toml:"timeout" doc:"The step's timeout."`
	Paths   []string          `toml:"paths" doc:"Globs of the files that the step depends on. Default: all."`
}

// Budget is the [budget] table.
type Budget struct {
	Time      Duration `toml:"time" doc:"The working time that a card is expected to take. It is parked at one and a half times that, plus extensions."`
	MaxTime   Duration `toml:"max_time" doc:"The most working time that a card may take, with all extensions."`
	Cost      float64  `toml:"cost" min:"0" doc:"The most that a card may cost, in US dollars."`
	DailyCost float64  `toml:"daily_cost" min:"0" doc:"The most that this clone's slots may cost in a day, in US dollars."`
}

// Inbox is the [inbox] table.
type Inbox struct {
	Listen string `toml:"listen" doc:"The address to listen on."`
	URL    string `toml:"url" url:"" doc:"The address at which you reach the page, if through a tunnel."`
}

// Notify is the [notify] table.
type Notify struct {
	Bell    bool     `toml:"bell" doc:"Ring the slot's terminal bell."`
	Ntfy    string   `toml:"ntfy" url:"" doc:"The URL of an ntfy topic."`
	Webhook string   `toml:"webhook" url:"" doc:"A URL that is sent each ask as JSON."`
	Command []string `toml:"command" doc:"A command that is given each ask as JSON on standard input."`
	Delay   Duration `toml:"delay" doc:"How long an ask stays open before it is sent."`
}

// Default returns the config of a repository that has no file.
func Default() Config {
	return Config{
		Version:  Version,
		Remote:   "origin",
		Forge:    Forge{Refs: "refs/slotkit"},
		Cards:    Cards{ReadyLabel: "agent:ready", MaxAttempts: 3, Backoff: Duration{5 * time.Second}, Lease: Duration{30 * time.Minute}},
		Agent:    defaultAgent(),
		Worktree: Worktree{FirstPort: 20000, Ports: 100},
		Plan:     Plan{Approval: "required", Stale: "ask", ExemptLabel: "plan:skip"},
		Review:   Review{Required: true, MaxRounds: 3, Timeout: Duration{20 * time.Minute}},
		Land:     Land{Mode: "auto", Method: "squash", Checks: "forge", Batch: 8, Retries: 1, Timeout: Duration{time.Hour}},
		Gate:     Gate{Timeout: Duration{30 * time.Minute}, Pools: map[string]int{"e2e": 2}},
		Budget:   Budget{Time: Duration{2 * time.Hour}, MaxTime: Duration{6 * time.Hour}},
		Inbox:    Inbox{Listen: "127.0.0.1:7433"},
		Notify:   Notify{Bell: true, Delay: Duration{5 * time.Second}},
	}
}

func defaultAgent() Agent {
	return Agent{
		Kind:           Claude,
		Command:        []string{Claude},
		Delegate:       true,
		PermissionMode: "acceptEdits",
		RemoteControl:  true,
		Patience:       Duration{10 * time.Minute},
		Statusline:     true,
		Nudges:         2,
		Messages:       "hold",
	}
}

// Duration is a length of time, written like "90s" or "1h30m". It is a struct so that a bare number is refused.
type Duration struct{ time.Duration }

const aDuration = `a length of time, like "90s" or "1h30m"`

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(raw []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(raw)); err != nil || d.Duration < 0 {
		return fmt.Errorf("%q is not %s", raw, aDuration)
	}
	return nil
}
