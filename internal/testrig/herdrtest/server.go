package herdrtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"sync"

	"github.com/slotkit/slotkit/internal/testrig"
)

const workspace = "w7"

// Released stands among a pane's reports for the release of its agent.
const Released = "released"

// Fault is a way in which a command goes wrong.
type Fault int

// The faults.
const (
	None  Fault = iota
	Fails       // with a server's error
	Hangs       // until the command is ended
)

// Server is a herdr session with one workspace. Its first tab, "shell", stands for the test itself.
type Server struct {
	repo  *testrig.Repo
	shell []string

	mu     sync.Mutex
	tabs   []*tab // closed ones too
	faults map[string]Fault
	calls  map[string]int
}

// tab is a tab and its one pane.
type tab struct {
	id, pane, label string
	focused, closed bool
	terminal        *testrig.Terminal // nil in the first tab
	seqs            map[string]uint64 // by source
	agent           string            // source and label of the last report
	reports         []string
}

// isOpen is false once the pane's process has ended, since herdr then closes it.
func (t *tab) isOpen() bool { return !t.closed && (t.terminal == nil || t.terminal.Running()) }

// Start runs a server until the test ends. A new pane runs shell, in the repository's environment.
func Start(repo *testrig.Repo, shell ...string) *Server {
	t := repo.T
	t.Helper()
	s := &Server{repo: repo, shell: shell, faults: map[string]Fault{}, calls: map[string]int{}}
	s.addTab("shell").focused = true
	self, err := os.Executable()
	testrig.Must(t, err)
	testrig.Must(t, os.Symlink(self, repo.Path("bin", "herdr")))
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: repo.Path("herdr.sock")})
	testrig.Must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go s.serve(conn)
		}
	}()
	return s
}

// Env returns the variables of the first tab's pane.
func (s *Server) Env() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.envOf(s.tabs[0])
}

// Set makes a command, such as "pane run", go wrong from now on.
func (s *Server) Set(command string, fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[command] = fault
}

// Calls counts how often a command has arrived.
func (s *Server) Calls(command string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[command]
}

// Tabs lists the labels of the open tabs. A star marks one that took the focus.
func (s *Server) Tabs() (labels []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tabs {
		switch {
		case !t.isOpen():
		case t.focused:
			labels = append(labels, t.label+"*")
		default:
			labels = append(labels, t.label)
		}
	}
	return labels
}

// Reports lists, as "state message", what herdr accepted for the tabs with a label.
func (s *Server) Reports(label string) (reports []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tabs {
		if t.label == label {
			reports = append(reports, t.reports...)
		}
	}
	return reports
}

// Await waits until the latest report for a tab is want.
func (s *Server) Await(label, want string) {
	s.repo.T.Helper()
	defer func() {
		if s.repo.T.Failed() {
			s.repo.T.Logf("herdr was told of %s: %q", label, s.Reports(label))
		}
	}()
	testrig.Eventually(s.repo.T, "the report "+want, func() bool {
		reports := s.Reports(label)
		return len(reports) > 0 && reports[len(reports)-1] == want
	})
}

func (s *Server) addTab(label string) *tab {
	n := len(s.tabs) + 1
	t := &tab{id: fmt.Sprint(workspace, ":t", n), pane: fmt.Sprint(workspace, ":p", n), label: label, seqs: map[string]uint64{}}
	s.tabs = append(s.tabs, t)
	return t
}

func (s *Server) envOf(t *tab) []string {
	return []string{"HERDR_ENV=1", "HERDR_PANE_ID=" + t.pane, "HERDR_TAB_ID=" + t.id, "HERDR_WORKSPACE_ID=" + workspace,
		"HERDR_SOCKET_PATH=" + s.repo.Path("herdr.sock"), "HERDR_BIN_PATH=" + s.repo.Path("bin", "herdr")}
}

func (s *Server) serve(conn net.Conn) {
	defer conn.Close()
	var args []string
	if json.NewDecoder(conn).Decode(&args) != nil {
		return
	}
	if r, answers := s.answer(args); answers {
		_ = json.NewEncoder(conn).Encode(r) // the command may have been ended
	} else {
		_, _ = io.Copy(io.Discard, conn)
	}
}

func (s *Server) answer(args []string) (r reply, answers bool) {
	req, err := parse(args)
	if err != nil {
		return reply{Stderr: err.Error() + "\n", Code: 2}, true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[req.command]++
	switch fault := s.faults[req.command]; {
	case fault == Hangs:
		return r, false
	case fault == Fails:
		return serverError("internal_error", "it went wrong"), true
	case req.command == "tab create":
		return s.createTab(req), true
	}
	return s.actOnTab(req), true
}

func (s *Server) createTab(req request) reply {
	if asked := cmp.Or(req.flags["--workspace"], workspace); asked != workspace {
		return serverError("workspace_not_found", "workspace "+asked+" not found")
	}
	t := s.addTab(req.flags["--label"])
	t.focused = req.flags["--no-focus"] == ""
	cmd := s.repo.With(s.envOf(t)...).Command(s.shell[0], s.shell[1:]...)
	cmd.Dir = cmp.Or(req.flags["--cwd"], cmd.Dir)
	t.terminal = testrig.StartTerminal(s.repo.T, cmd)
	return reply{Stdout: fmt.Sprintf(`{"id":"cli","result":{"tab":{"tab_id":%q},"root_pane":{"pane_id":%q}}}`+"\n", t.id, t.pane)}
}

func (s *Server) actOnTab(req request) reply {
	id := req.operands[0]
	at := slices.IndexFunc(s.tabs, func(t *tab) bool {
		if req.command == "tab close" {
			return t.isOpen() && t.id == id
		}
		return t.isOpen() && t.pane == id
	})
	if at < 0 {
		return serverError("not_found", id+" not found")
	}
	t := s.tabs[at]
	switch req.command {
	case "tab close":
		t.closed = true
		t.terminal.Type("\x04") // at the prompt, this ends the shell
	case "pane run":
		t.terminal.Type(req.operands[1] + "\r")
	default:
		t.report(req)
	}
	return reply{}
}

// report drops a stale report or release without an error, as herdr does.
func (t *tab) report(req request) {
	source := req.flags["--source"]
	if last, seen := t.seqs[source]; seen && req.seq <= last {
		return
	}
	if req.seq != 0 {
		t.seqs[source] = req.seq
	}
	agent := source + " " + req.flags["--agent"]
	if req.command == "pane report-agent" {
		t.agent = agent
		t.reports = append(t.reports, req.flags["--state"]+" "+req.flags["--message"])
	} else if t.agent == agent {
		t.agent = ""
		t.reports = append(t.reports, Released)
	}
}
