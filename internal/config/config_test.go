package config_test

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/testrig"
)

const sample = `base = "trunk" # où

[agent]
command = ["npx", "claude"]
remote_control = false

[budget]
cost = 5

[gate.pools]
db = 1

[[gate.step]]
name = "test"
run = """
make
make test"""
pool = "e2e"
timeout = "90s"
`

func TestFileIsLaidOverTheDefaultsHoweverItWasSaved(t *testing.T) {
	want := config.Default()
	want.Base = "trunk"
	want.Agent.Command = []string{"npx", "claude"}
	want.Agent.RemoteControl = false
	want.Budget.Cost = 5
	want.Gate.Pools["db"] = 1
	want.Gate.Steps = []config.Step{{Name: "test", Run: "make\nmake test", Pool: "e2e", Timeout: config.Duration{Duration: 90 * time.Second}}}

	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	testrig.Must(t, err)
	for name, content := range map[string]string{"clean": sample, "BOM": "\uFEFF" + sample, "CRLF": crlf, "UTF-16": utf16} {
		t.Run(name, func(t *testing.T) {
			folder := testrig.New(t).At(t.TempDir())
			folder.Write(config.File, content)
			got, err := config.Load(folder.Root)
			testrig.Must(t, err)
			testrig.Equal(t, got, want)
		})
	}
}

func TestNoFileAndAnEmptyFileMeanTheDefaults(t *testing.T) {
	absent, err := config.Load(t.TempDir())
	testrig.Must(t, err)
	empty, err := config.Parse(config.File, nil)
	testrig.Must(t, err)
	testrig.Equal(t, []config.Config{absent, empty}, []config.Config{config.Default(), config.Default()})
}

func TestErrorsNameTheLineTheKeyAndTheFix(t *testing.T) {
	const step = "[[gate.step]]\nname = 'a'\nrun = 'true'\n"
	for _, c := range []struct{ source, want string }{
		{"[cards]\nmax_atempts = 2", `:2: unknown key "cards.max_atempts" (did you mean "cards.max_attempts"?): correct or remove it`},
		{"[cards]\nbase = 'main'", `:2: unknown key "cards.base" (did you mean "base"?)`},
		{"[[gate.steps]]\nname = 'a'", `:1: unknown key "gate.steps" (did you mean "gate.step"?)`},
		{step + "timout = '1s'", `:4: unknown key "gate.step.timout" (did you mean "gate.step.timeout"?)`},

		{"\nbase = main", ":2: base must be a string in quotes"},
		{"base =\u00a0'main'", ":1: column 7 holds U+00A0, which only looks like a space: type a plain one"},
		{"base = “main”", ":1: base must be a string in quotes"},
		{"[review]\nrequired = True", ":2: review.required must be true or false"},
		{"[review]\nrequired = 'no'", ":2: review.required must be true or false"},
		{"[cards]\nlease = 30m", `:2: cards.lease must be a length of time, like "90s"`},
		{"[cards]\nlease = 30", `:2: cards.lease must be a length of time, like "90s"`},
		{"[cards]\nlease = '30 min'", `:2: cards.lease must be a length of time, like "90s"`},
		{"[cards]\nmax_attempts = '3'", ":2: cards.max_attempts must be a whole number"},
		{"[agent]\ncommand = 'claude'", `:2: agent.command must be a list of strings`},
		{"[gate.pools]\ne2e = 'two'", ":2: gate.pools.e2e must be a whole number"},
		{step + "env = { PORT = 80 }", ":4: gate.step.env"},
		{"[gate]\nstep = 'make'", ":2: gate.step must be written as [[gate.step]] tables"},
		{step + "dir = \"C:\\work\"", ":4: invalid escape"},
		{"base = 'a'\nbase = 'b'", ":2: key base is already defined"},
		{"base = 'a'\n<<<<<<< HEAD", ":2: "},

		{"[forge]\nkind = 'GitHub'", `:2: forge.kind is "GitHub" (did you mean "github"?): use one of local, gitea, github`},
		{"\ncards.max_attempts = 0", ":2: cards.max_attempts must be at least 1"},
		{"\ncards = { max_attempts = 0 }", ":2: cards.max_attempts must be at least 1"},
		{"[ cards ] # queue\n'max_attempts' = 0", ":2: cards.max_attempts must be at least 1"},
		{"[worktree]\nsetup = '''\n[ -d x ]\n'''\nports = 0", ":5: worktree.ports must be at least 1"},
		{"[worktree]\nfirst_port = 70000", ":2: worktree.first_port"},
		{"[land]\nprotect = ['deploy/{a,b']", `:2: land.protect holds "deploy/{a,b": write a file, folder or glob inside the repository, like "scripts/**"`},
		{"[land]\nprotect = ['../x']", `:2: land.protect holds "../x": write a file, folder or glob inside the repository, like "scripts/**"`},
		{"[worktree]\ncopy = ['../.env']", `:2: worktree.copy holds "../.env": paths must lie inside the repository`},
		{"[budget]\ncost = nan", ":2: budget.cost must be at least 0"},
		{"[budget]\ntime = '8h'", ":2: budget.time is over budget.max_time, which is 6h00m: raise that too"},
		{"[notify]\nntfy = 'my-topic'", ":2: notify.ntfy must be a whole address"},
		{"[notify]\nwebhook = 'hooks.example/x'", ":2: notify.webhook must be a whole address"},
		{"[inbox]\nurl = 'box.example:443'", ":2: inbox.url must be a whole address"},
		{"[forge]\nurl = 'ssh://git.example'", ":2: forge.url must be a whole address"},
		{"[cards]\nlease = '0s'", ":2: cards.lease must be longer than zero"},
		{"[agent]\ncommand = []", ":2: agent.command must not be empty"},
		{"[agent]\ncommand = ['']", ":2: agent.command must not be empty"},
		{"[cards]\nready_label = ' '", ":2: cards.ready_label must not be empty"},
		{"base = '--force'", ":1: base must be the name of a branch"},
		{"base = '@{-1}'", ":1: base must be the name of a branch"},
		{"[forge]\nrefs = 'refs/heads'", ":2: forge.refs must be a namespace of its own"},
		{"[forge]\nrefs = 'refs//heads'", ":2: forge.refs must be a namespace of its own"},
		{"[gate.pools]\ne2e = 0", ":2: gate.pools.e2e must be at least 1"},
		{step + step, `:4: gate.step "a" appears twice: rename one`},
		{step + "[[gate.step]]\nrun = 'true'", ":4: gate.step number 2 needs a name"},
		{step + "[[gate.step]]\nname = 'b'", `:4: gate.step "b" needs a command in run`},
		{step + "pool = 'db'", `:1: gate.step "a" names the pool "db": give its size under [gate.pools]`},

		{"version = 2\nnovelty = true", " was written by a newer slotkit (format 2; this one reads up to 1): upgrade slotkit"},
		{"base = ['a', 'b']\nversion = 2", " was written by a newer slotkit"},
		{"\n# caf\xe9\n", ":2: this is not UTF-8 text: save the file as UTF-8"},
		{strings.Repeat("#", config.MaxSize+1), " is over the limit of 1024 KiB"},
	} {
		_, err := config.Parse(config.File, []byte(c.source))
		if exit.Code(err) != exit.BadUsage || !strings.Contains(err.Error(), config.File+c.want) {
			t.Errorf("%.80q\n got: %v\nwant: %s", c.source, err, config.File+c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := config.Parse(config.File, []byte(source)); err != nil {
			testrig.Equal(t, exit.Code(err), exit.BadUsage)
			testrig.Contains(t, err.Error(), config.File)
		}
	})
}
