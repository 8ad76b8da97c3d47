package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/slotkit/slotkit/internal/driver"
)

// Activity is what a client says of itself in its list of live sessions. Esc and a "No" in a dialog fire no hook,
// and a "Yes" fires none until the tool ends, so only this list tells of them.
type Activity = driver.Activity

// Status is a session's status in the list. It is empty when the list has nothing on the session.
type Status = driver.Status

// The statuses.
const (
	Idle    = driver.Idle
	Busy    = driver.Busy
	Waiting = driver.Waiting
	Shell   = driver.Background
)

// ActivityOf reads a client's entry in the folder behind `claude agents --json`, a command too slow to poll. The
// format is the client's own, so what is not understood counts as no entry. An entry outlives a killed client: one
// from before launched is an earlier process's.
func ActivityOf(registry string, pid int, launched time.Time) Activity {
	if registry == "" {
		return Activity{}
	}
	var entry struct {
		Status     string `json:"status"`
		WaitingFor string `json:"waitingFor"`
		UpdatedAt  int64  `json:"statusUpdatedAt"`
	}
	raw, err := os.ReadFile(filepath.Join(registry, strconv.Itoa(pid)+".json"))
	if err != nil || json.Unmarshal(raw, &entry) != nil || entry.UpdatedAt < launched.UnixMilli() {
		return Activity{}
	}
	status, known := map[string]Status{"idle": Idle, "busy": Busy, "waiting": Waiting, "shell": Shell}[entry.Status]
	if !known {
		return Activity{}
	}
	return Activity{Status: status, WaitingFor: entry.WaitingFor, Since: time.UnixMilli(entry.UpdatedAt)}
}
