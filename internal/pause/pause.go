// Package pause keeps a person's stop to claiming and landing, on a ref that every clone shares.
package pause

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// MaxReason is the limit on a reason, in characters.
	MaxReason = 1000

	ref     = "pause"
	file    = "pause.json"
	version = 1
)

// Record is a pause that stands.
type Record struct {
	Since  time.Time `json:"since"`
	By     string    `json:"by"`
	Reason string    `json:"reason"`
}

// String says who paused and why, on one line.
func (r Record) String() string {
	if r.Reason == "" {
		return text.Line("paused by " + r.By)
	}
	return text.Line(fmt.Sprintf("paused by %s (%s)", r.By, r.Reason))
}

type stored struct {
	Version int `json:"version"`
	Record
}

// Read returns the pause as last fetched, or nil. It uses no network.
func Read(ctx context.Context, shared *git.Shared) (*Record, error) {
	_, record, err := load(ctx, shared)
	return record, err
}

// Set publishes a pause, or with nil its end. It returns the one that stood before.
func Set(ctx context.Context, shared *git.Shared, record *Record, message string) (before *Record, err error) {
	var content []byte
	if record != nil {
		if content, err = json.Marshal(stored{version, *record}); err != nil {
			return nil, err
		}
	}
	err = git.Retry(ctx, func() error {
		folder, standing, err := load(ctx, shared)
		before = standing
		if err != nil || standing == nil && record == nil {
			return err
		}
		update, err := folder.Stage(ctx, message, map[string][]byte{file: content})
		if err != nil {
			return err
		}
		return shared.Swap(ctx, update)
	})
	return before, err
}

// load takes a damaged file for a pause, since only a pause writes one.
func load(ctx context.Context, shared *git.Shared) (*git.Folder, *Record, error) {
	folder, err := shared.Load(ctx, ref, func(name string) bool { return name == file })
	if err != nil || !folder.Has(file) {
		return folder, nil, err
	}
	var s stored
	damage := json.Unmarshal(folder.Files[file], &s)
	if s.Version > version {
		return nil, nil, state.CheckVersion(shared.Name(ref), s.Version, version)
	}
	if damage != nil || s.By == "" {
		s.Record = Record{By: "someone", Reason: "the record of it is damaged"}
	}
	return folder, &s.Record, nil
}
