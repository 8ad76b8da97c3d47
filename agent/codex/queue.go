package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

// address is where a live client takes messages. The sender may have another environment than the slot.
type address struct {
	Command []string
	Home    string // the client's CODEX_HOME
	Thread  string
}

func addressOf(own session, thread string) string {
	if len(own.Queue) == 0 {
		return ""
	}
	home := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex"))
	raw, _ := json.Marshal(address{Command: own.Queue, Home: home, Thread: thread}) // it holds only text
	return string(raw)
}

// Send queues a message, which an idle client takes as its next prompt within about ten seconds.
func (codex) Send(to, message string) error {
	var a address
	if err := json.Unmarshal([]byte(to), &a); err != nil || len(a.Command) == 0 {
		return fmt.Errorf("%q is no address of %s", to, name)
	}
	ctx, cancel := context.WithTimeout(context.Background(), queryLimit)
	defer cancel()
	sender := client{command: a.Command}
	cmd := sender.cmd(ctx, "queue", "--thread", a.Thread, "--message="+message)
	cmd.Env = append(cmd.Env, "CODEX_HOME="+a.Home)
	if said, err := cmd.CombinedOutput(); err != nil {
		return sender.failed("queue", string(said), err)
	}
	return nil
}
