package standin

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"time"

	"github.com/slotkit/slotkit/agent/claude"
)

type row = map[string]any

// Transcribe writes a call to a transcript as the client does, runs its PermissionRequest hook, and writes what that
// decided. slotkit confirms an answer by these rows.
func Transcribe(path string, call claude.ToolCall, hook func() *claude.Decision) *claude.Decision {
	id := rand.Text()
	appendMessage(path, row{"type": "assistant"}, row{"type": "tool_use", "id": id, "name": call.ToolName, "input": call.ToolInput})
	decision := hook()
	outcome := row{"type": "user", "permissionDecision": row{"decision": "reject", "source": "user_reject"}}
	result := "The user doesn't want to proceed with this tool use."
	switch {
	case decision == nil:
	case decision.Behavior == "allow":
		outcome["permissionDecision"] = row{"decision": "accept", "source": "hook"}
		outcome["toolUseResult"] = decision.UpdatedInput
		result = "Done."
	default:
		outcome["permissionDecision"] = row{"decision": "reject", "source": "hook"}
		result = decision.Message
	}
	appendMessage(path, outcome, row{"type": "tool_result", "tool_use_id": id, "content": result})
	return decision
}

// appendMessage ignores a failure, as the client does.
func appendMessage(path string, message, block row) {
	message["timestamp"] = time.Now()
	message["message"] = row{"content": []row{block}}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	_ = json.NewEncoder(file).Encode(message)
}
