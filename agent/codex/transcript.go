package codex

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
)

// tailTurns is how many turns are kept as the end of a conversation.
const tailTurns = 400

// entry is one line of a transcript. The format is the client's own, so a line that does not fit is passed over.
type entry struct {
	Timestamp time.Time
	Type      string
	Payload   struct {
		Type string

		// Of a tool's call, which has an Input or Arguments, and of its result.
		Name, Input, Arguments string
		Output                 parts

		Item struct { // item_completed
			Type    string
			Content parts
		}
		Usage      tokenUsage                                // token_usage_record
		RateLimits struct{ Primary, Secondary *limitWindow } `json:"rate_limits"` // token_count
		Error      *turnError                                // task_complete
	}
}

// parts is a text, which the client stores whole or as a list.
type parts string

func (p *parts) UnmarshalJSON(raw []byte) error {
	var list []struct{ Text string }
	if json.Unmarshal(raw, &list) != nil {
		return json.Unmarshal(raw, (*string)(p))
	}
	var texts []string
	for _, part := range list {
		texts = append(texts, part.Text)
	}
	*p = parts(strings.Join(texts, "\n"))
	return nil
}

// scan gives visit each whole line from an offset on, and returns the offset after the last.
func scan(path string, offset int64, visit func(entry)) (int64, error) {
	file, err := os.Open(path)
	if err != nil {
		return offset, err
	}
	defer file.Close()
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return offset, err
	}
	for lines := bufio.NewReader(file); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // the rest is still being written
			return offset, nil
		}
		if err != nil {
			return offset, err
		}
		offset += int64(len(line))
		var e entry
		if json.Unmarshal(line, &e) == nil {
			visit(e)
		}
	}
}

// turn returns what an entry says to people. Messages are taken from the client's events, since what it sends the API
// also has its own instructions in the user's name.
func (e entry) turn() (turn driver.Turn, ok bool) {
	turn.At = e.Timestamp
	switch p := e.Payload; p.Type {
	case "item_completed":
		turn.Role = map[string]string{"UserMessage": "user", "AgentMessage": "assistant"}[p.Item.Type]
		turn.Text = string(p.Item.Content)
	case "function_call", "custom_tool_call":
		turn.Role = "tool"
		turn.Text = p.Name + ": " + p.Input + p.Arguments
	case "function_call_output", "custom_tool_call_output":
		turn.Role = "result"
		turn.Text = string(p.Output)
	}
	return turn, turn.Role != ""
}

func (codex) ReadHistory(path string, visit func(driver.Turn)) error {
	_, err := scan(path, 0, func(e entry) {
		if turn, ok := e.turn(); ok {
			visit(turn)
		}
	})
	return err
}

// ReadTranscript gives no Uses: no dialog competes with a hook's answer, so none is needed to confirm one.
func (c codex) ReadTranscript(path string) (end driver.Transcript, err error) {
	err = c.ReadHistory(path, func(turn driver.Turn) {
		end.Turns = append(end.Turns[max(0, len(end.Turns)+1-tailTurns):], turn)
	})
	return end, err
}
