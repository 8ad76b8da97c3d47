package codex

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// survey is what the client makes of the user's configuration and of some settings, in one folder.
type survey struct {
	hooks        []listedHook
	instructions string             // the user's developer_instructions
	fallbacks    []string           // the files that stand in for a missing AGENTS.md
	projects     map[string]project // by folder
	needsLogin   bool
}

// project is what the user has said of a folder.
type project struct {
	Trust string `json:"trust_level"`
}

const untrusted = "untrusted"

// listedHook is a hook that the client has found.
type listedHook struct {
	Key         string
	Command     string
	Source      string // sessionFlags, user, project and others
	Enabled     bool
	CurrentHash string
	TrustStatus string // managed, trusted, untrusted or modified
}

func (h listedHook) isTrusted() bool { return h.TrustStatus == "trusted" || h.TrustStatus == "managed" }

// survey asks the client's app server, which starts no session and calls no model.
func (c client) survey(ctx context.Context, s settings) (survey, error) {
	var listed struct {
		Data []struct{ Hooks []listedHook }
	}
	var read struct {
		Config struct {
			Instructions string   `json:"developer_instructions"`
			Fallbacks    []string `json:"project_doc_fallback_filenames"`
			Projects     map[string]project
		}
	}
	var login struct {
		Account            *struct{}
		RequiresOpenaiAuth bool
	}
	err := c.ask(ctx, s,
		request{Method: "hooks/list", Params: table{"cwds": []string{c.dir}}, result: &listed},
		request{Method: "config/read", Params: table{"cwd": c.dir}, result: &read},
		request{Method: "account/read", Params: table{}, result: &login},
	)
	found := survey{instructions: read.Config.Instructions, fallbacks: read.Config.Fallbacks, needsLogin: login.RequiresOpenaiAuth && login.Account == nil}
	found.projects = read.Config.Projects
	for _, folder := range listed.Data {
		found.hooks = append(found.hooks, folder.Hooks...)
	}
	return found, err
}

// upgrades returns the newer model that the client would offer for each older one.
func (c client) upgrades(ctx context.Context) (map[string]string, error) {
	var listed struct {
		Data []struct{ Model, Upgrade string }
	}
	err := c.ask(ctx, nil, request{Method: "model/list", Params: table{"includeHidden": true}, result: &listed})
	offers := map[string]string{}
	for _, m := range listed.Data {
		if m.Upgrade != "" {
			offers[m.Model] = m.Upgrade
		}
	}
	return offers, err
}

// request is a JSON-RPC request, or a notification if it has no result.
type request struct {
	ID     int    `json:"id,omitempty"`
	Method string `json:"method"`
	Params any    `json:"params,omitempty"`
	result any
}

// ask starts an app server, puts each request to it in turn, and ends it.
func (c client) ask(ctx context.Context, s settings, requests ...request) error {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	var stderr bytes.Buffer
	cmd := c.withoutProfile().cmd(ctx, append(s.flags(), "app-server")...)
	cmd.Stderr = &stderr
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = output.Close() })() // a wrapper's child may hold the pipe open
	greeting := []request{
		{Method: "initialize", Params: table{"clientInfo": table{"name": "slotkit", "version": "1"}}, result: new(any)},
		{Method: "initialized"},
	}
	err := converse(input, json.NewDecoder(output), append(greeting, requests...))
	_ = input.Close() // at which the server exits
	_ = cmd.Wait()    // its answers are all that counts
	if err != nil {
		return c.failed("app-server", stderr.String(), cmp.Or(ctx.Err(), err))
	}
	return nil
}

func converse(input io.Writer, output *json.Decoder, requests []request) error {
	for i, r := range requests {
		if r.result != nil {
			r.ID = i + 1
		}
		if err := json.NewEncoder(input).Encode(r); err != nil {
			return err
		}
		if r.result == nil {
			continue
		}
		if err := r.await(output); err != nil {
			return fmt.Errorf("no answer to %s: %w", r.Method, err)
		}
	}
	return nil
}

// await passes over the server's own notifications and requests.
func (r request) await(output *json.Decoder) error {
	for {
		var message struct {
			ID     int
			Method string
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		switch err := output.Decode(&message); {
		case err != nil:
			return err
		case message.Method != "" || message.ID != r.ID:
		case message.Error != nil:
			return errors.New(message.Error.Message)
		default:
			return json.Unmarshal(message.Result, r.result)
		}
	}
}
