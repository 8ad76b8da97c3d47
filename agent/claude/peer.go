package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// messagesPeer reports whether a call sends a message to another session. Sessions, subagents and teammates share one
// set of names, so whatever is not known to be the session's own is a peer.
func (e Event) messagesPeer() bool {
	if e.ToolName != "SendMessage" {
		return false
	}
	var message struct{ To string }
	_ = json.Unmarshal(e.ToolInput, &message) // with no address, it is nobody that the session knows
	return message.To == "" || message.To != "main" && !e.hasSubagent(message.To) && !e.hasTeammate(message.To)
}

// hasSubagent looks for an id or a name among the files that the client keeps beside the transcript.
func (e Event) hasSubagent(address string) bool {
	dir := filepath.Join(strings.TrimSuffix(e.Transcript, ".jsonl"), "subagents")
	entries, _ := os.ReadDir(dir) // there is none before the first subagent
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		id, isMeta := strings.CutSuffix(strings.TrimPrefix(entry.Name(), "agent-"), ".meta.json")
		var meta struct{ Name string }
		return isMeta && (id == address || readJSON(filepath.Join(dir, entry.Name()), &meta) == nil && meta.Name == address)
	})
}

// hasTeammate looks in the session's team. A teammate in a terminal of its own has another session id than its lead,
// and the same folder.
func (e Event) hasTeammate(name string) bool {
	dir := filepath.Join(configDir(), "teams")
	teams, _ := os.ReadDir(dir) // there is none without agent teams
	for _, entry := range teams {
		var team struct {
			LeadSessionID string
			Members       []struct{ Name, Cwd string }
		}
		if readJSON(filepath.Join(dir, entry.Name(), "config.json"), &team) != nil {
			continue
		}
		for _, member := range team.Members {
			if member.Name == name && (team.LeadSessionID == e.SessionID || member.Cwd != "" && member.Cwd == projectDir()) {
				return true
			}
		}
	}
	return false
}
