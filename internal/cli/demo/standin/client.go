// Package standin plays Claude Code for the demo and the tests, with no account and no model. It takes the client's
// flags, fires the plugin's real hooks and runs the real commands, in the order that the work-queue skill gives.
package standin

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/slotkit/slotkit/agent/claude"
	"github.com/slotkit/slotkit/agent/session"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// client simulates the parts of Claude Code that slotkit uses.
type client struct {
	plugin, id, transcript string
	headless, resumed      bool
	commands               commands
	env                    []string
	out                    io.Writer
	prompts                chan string // typed, or from the socket
	cost                   float64
	background             []claude.BackgroundTask
}

// commands holds the commands that the plugin's hooks.json and the settings tell the client to run.
type commands struct {
	Hooks map[string][]struct {
		Hooks []struct {
			Command, OnFailure string
			Args               []string
		}
	}
	StatusLine  struct{ Command string }
	Permissions struct{ Allow []string } // of which only the rules for an exact line are understood
}

func readCommands(plugin, settings string) (c commands, err error) {
	for _, path := range []string{filepath.Join(plugin, "hooks", "hooks.json"), settings} {
		raw, err := os.ReadFile(path)
		if err = cmp.Or(err, json.Unmarshal(raw, &c)); err != nil {
			return c, err
		}
	}
	return c, nil
}

// exited is an error that ends the client with an exit code.
type exited int

func (e exited) Error() string { return fmt.Sprint("exit ", int(e)) }

// Main runs one session and returns its exit code.
func Main(args []string, in *os.File, out, log io.Writer) int {
	if slices.Contains(args, "--setting-sources") {
		return checkPlan(in, out)
	}
	c := &client{out: out, prompts: make(chan string)}
	prompt, err := c.parse(args)
	if err == nil {
		err = c.run(prompt, in)
	}
	if c.cost > 0 {
		_ = os.WriteFile(scratch(c.id+".cost"), fmt.Append(nil, c.cost), 0o600) // without it, a resumed session counts from zero
	}
	if c.headless {
		_ = json.NewEncoder(out).Encode(claude.Result{Cost: c.cost})
	}
	if code, ok := errors.AsType[exited](err); ok {
		return int(code)
	}
	fmt.Fprintln(log, "stand-in:", err)
	return 1
}

func (c *client) parse(args []string) (prompt string, err error) {
	flags := pflag.NewFlagSet("stand-in", pflag.ContinueOnError)
	flags.StringVar(&c.plugin, "plugin-dir", "", "")
	flags.StringVar(&c.id, "session-id", "", "")
	flags.BoolVarP(&c.headless, "print", "p", false, "")
	flags.Bool("remote-control", false, "")
	settings := flags.String("settings", "", "")
	resume := flags.String("resume", "", "")
	for _, unused := range []string{"name", "permission-mode", "output-format", "max-budget-usd"} {
		flags.String(unused, "", "")
	}
	if err := flags.Parse(args); err != nil {
		return "", err
	}
	if !session.Inside() {
		return "", fmt.Errorf("only a slot starts the stand-in: see `%s demo`", invoked.Name())
	}
	if c.commands, err = readCommands(c.plugin, *settings); err != nil {
		return "", err
	}
	c.id = cmp.Or(*resume, c.id)
	c.resumed = *resume != ""
	if c.headless {
		c.out = io.Discard
	}
	if total, err := os.ReadFile(scratch(c.id + ".cost")); err == nil { // which a session that was killed has not left
		c.cost, _ = strconv.ParseFloat(string(total), 64)
		_ = os.Remove(scratch(c.id + ".cost"))
	}
	c.transcript = scratch(c.id + ".jsonl")
	return flags.Arg(0), os.MkdirAll(scratch(""), 0o700)
}

// scratch returns the path of a file that outlives the session.
func scratch(name string) string { return filepath.Join(os.TempDir(), "stand-in", name) }

func (c *client) run(prompt string, in *os.File) error {
	socket := scratch(fmt.Sprint(os.Getpid(), ".sock"))
	_ = os.Remove(socket)
	if listener, err := net.Listen("unix", socket); err == nil { // a long path leaves the session without one
		defer listener.Close()
		go c.listen(listener)
		c.env = append(c.env, "CLAUDE_CODE_MESSAGING_SOCKET="+socket)
	}
	c.env = slices.Concat(os.Environ(), c.env, []string{fmt.Sprint("CLAUDE_PID=", os.Getpid()), "CLAUDE_CODE_SESSION_ID=" + c.id,
		"PATH=" + filepath.Join(c.plugin, "bin") + ":" + os.Getenv("PATH")})
	ends := make(chan os.Signal, 1)
	signal.Notify(ends, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT)
	if !c.headless && term.IsTerminal(int(in.Fd())) {
		go func() {
			for typed := bufio.NewScanner(in); typed.Scan(); {
				c.prompts <- typed.Text()
			}
		}()
	}
	played := make(chan error, 1)
	go func() { played <- c.play(prompt) }()
	select {
	case err := <-played:
		return err
	case end := <-ends:
		c.fire(claude.Event{Name: claude.SessionEnd, Reason: "other"})
		return exited(128 + int(end.(syscall.Signal)))
	}
}

func (c *client) listen(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		var sent struct{ Message struct{ Content string } }
		if json.NewDecoder(conn).Decode(&sent) == nil {
			c.say("was told: %s", sent.Message.Content)
			go func() { c.prompts <- sent.Message.Content }()
		}
		conn.Close()
	}
}

func (c *client) say(format string, args ...any) {
	fmt.Fprintf(c.out, "stand-in "+format+"\n", args...)
}

// fire runs the plugin's hook. Like the real client, it blocks the action if a hook with onFailure "block" fails.
func (c *client) fire(ev claude.Event) claude.Output {
	ev.SessionID, ev.Transcript = c.id, c.transcript
	ev.Cwd, _ = os.Getwd()
	input, _ := json.Marshal(ev)
	declared := c.commands.Hooks[ev.Name][0].Hooks[0]
	hook := exec.Command(strings.ReplaceAll(declared.Command, "${CLAUDE_PLUGIN_ROOT}", c.plugin), declared.Args...)
	hook.Env, hook.Stdin = c.env, bytes.NewReader(input)
	printed, err := hook.Output()
	out := claude.Output{Specific: &claude.Specific{}}
	if err != nil && declared.OnFailure == "block" {
		out.Decision, out.Reason = "block", err.Error()
	}
	_ = json.Unmarshal(printed, &out)
	if out.Specific.PermissionDecision == "deny" {
		out.Decision, out.Reason = "block", out.Specific.PermissionReason
	}
	if ev.Name == claude.PostToolUse && out.Specific.Context != "" {
		c.say("was told: %s", out.Specific.Context)
	}
	return out
}

func call(tool string, in claude.Input) claude.ToolCall {
	raw, _ := json.Marshal(in)
	return claude.ToolCall{ToolName: tool, ToolInput: raw, ToolUseID: rand.Text()}
}

// bash is the Bash tool. It returns the command's output, or a guard's refusal.
func (c *client) bash(command string) (output string, ok bool) {
	tool := call("Bash", claude.Input{Command: command})
	if out := c.fire(claude.Event{Name: claude.PreToolUse, ToolCall: tool}); out.Decision == "block" {
		return out.Reason, false
	}
	shell := exec.Command("sh", "-c", command)
	shell.Env = c.env
	printed, err := shell.CombinedOutput()
	if told := c.fire(claude.Event{Name: claude.PostToolUse, ToolCall: tool}).Specific.Context; told != "" {
		c.say("is told: %s", text.Line(told))
		c.fire(claude.Event{Name: claude.PostToolBatch, ToolCalls: []claude.ToolCall{tool}}) // the client always does; it matters only now
	}
	return strings.TrimSpace(string(printed)), err == nil
}

// request asks for permission, and waits for the answer.
func (c *client) request(tool claude.ToolCall) (allowed bool) {
	c.fire(claude.Event{Name: claude.PreToolUse, ToolCall: tool})
	return c.awaitPermission(tool)
}

func (c *client) awaitPermission(tool claude.ToolCall) (allowed bool) {
	tool.ToolUseID = ""
	asked := claude.Event{Name: claude.PermissionRequest, ToolCall: tool}
	rules := &c.commands.Permissions.Allow
	if tool.ToolName == "Bash" {
		if slices.Contains(*rules, exactRule(tool.Input().Command)) {
			return true
		}
		asked.Suggestions = suggestExactly(tool.Input().Command)
	}
	decision := c.raise(asked)
	if decision == nil || decision.Behavior != "allow" {
		return false
	}
	for _, update := range decision.UpdatedPermissions {
		if update.Rules == nil {
			continue
		}
		for _, added := range *update.Rules {
			*rules = append(*rules, exactRule(added.Content))
		}
	}
	return true
}

// raise fires a PermissionRequest, and returns its hook's decision.
func (c *client) raise(request claude.Event) *claude.Decision {
	return Transcribe(c.transcript, request.ToolCall, func() *claude.Decision { return c.fire(request).Specific.Decision })
}

func exactRule(command string) string {
	return "Bash(" + strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`).Replace(command) + ")"
}

// suggestExactly is the client's suggestion for a program that it does not know: a rule for just that line.
func suggestExactly(command string) json.RawMessage {
	const suggestion = `[{"type":"addRules","behavior":"allow","destination":"localSettings","rules":[{"toolName":"Bash","ruleContent":%s}]}]`
	quoted, _ := json.Marshal(command)
	return fmt.Appendf(nil, suggestion, quoted)
}

// endTurn ends the turn, and returns when a hook, a message or a person continues the session.
func (c *client) endTurn(lastMessage string) error {
	if out := c.fire(claude.Event{Name: claude.Stop, LastMessage: lastMessage, BackgroundTasks: c.background}); out.Decision == "block" {
		c.say("was told: %s", out.Reason)
		return nil
	}
	return c.idle()
}

func (c *client) idle() error {
	if c.headless {
		c.fire(claude.Event{Name: claude.SessionEnd, Reason: "other"})
		return exited(0)
	}
	prompt := <-c.prompts
	if prompt == "/exit" {
		return c.leave()
	}
	c.fire(claude.Event{Name: claude.UserPromptSubmit, Prompt: prompt})
	return nil
}

func (c *client) leave() error {
	c.fire(claude.Event{Name: claude.SessionEnd, Reason: "prompt_input_exit"})
	return exited(0)
}

// spend reports cost, as the client does to its statusline.
func (c *client) spend(dollars float64) {
	c.cost += dollars
	if !c.headless {
		line := exec.Command("sh", "-c", c.commands.StatusLine.Command)
		line.Env = c.env
		line.Stdin = strings.NewReader(fmt.Sprintf(`{"session_id":%q,"cost":{"total_cost_usd":%f}}`, c.id, c.cost))
		_ = line.Run() // the cost is then not recorded, as with the real client
	}
}
