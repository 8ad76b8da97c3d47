// Package basehealth keeps what is wrong with the base branch, on a ref that every clone shares.
package basehealth

import (
	"context"
	"encoding/json"
	"reflect"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// Ref is the name of the ref in the namespace.
const Ref = "base"

const (
	file       = "health.json"
	version    = 1
	maxSettled = 2000
)

// Record is the base's faults. Each is one ask.
type Record struct {
	Version int `json:"version"`

	Red *Red `json:"red,omitempty"`
	// GreenAt is when the base last stopped being red. No failure from before counts against a card.
	GreenAt time.Time `json:"green_at,omitzero"`
	Busy    *Busy     `json:"busy,omitempty"`
	Dropped *Dropped  `json:"dropped,omitempty"`
	// Settled are the dropped commits that a person has restored or dismissed.
	Settled []string `json:"settled,omitempty"`
}

// Red is a base that fails its own checks.
type Red struct {
	Since  time.Time `json:"since"`
	Branch string    `json:"branch"`
	Commit string    `json:"commit"`
	Tree   string    `json:"tree"`
	Host   string    `json:"host"` // where it was checked
	// Checks are those of CI that fail. With none, the gate does.
	Checks  []string `json:"checks,omitempty"`
	Failure string   `json:"failure"`
	// NeedsPush is set when no session can work on it, and so no card can fix it.
	NeedsPush bool      `json:"needs_push,omitempty"`
	Checked   time.Time `json:"checked"`
	Recheck   time.Time `json:"recheck"` // when the same tree is checked again
}

// Busy is a base that moves faster than it can be checked.
type Busy struct {
	Since  time.Time `json:"since"`
	Branch string    `json:"branch"`
	Lost   int       `json:"lost"` // checks in a row that a push made void
}

// Dropped is the landed cards that a force-push took off the base.
type Dropped struct {
	Since  time.Time     `json:"since"`
	Branch string        `json:"branch"`
	Cards  []DroppedCard `json:"cards"`
}

// DroppedCard is a card whose work is the change from Parent to Commit. Parent and Host are empty where the clone that
// noticed lacks the commits.
type DroppedCard struct {
	Card   int    `json:"card"`
	PR     int    `json:"pr"`
	Commit string `json:"commit"`
	Parent string `json:"parent,omitempty"`
	Host   string `json:"host,omitempty"` // whose clone keeps the commit
}

// MarkRed records that the base is red. A base that was red already keeps its age, and so its ask.
func (r *Record) MarkRed(red Red, now time.Time, recheckAfter time.Duration) {
	red.Since = now
	if r.Red != nil {
		red.Since = r.Red.Since
	}
	red.Checked = now
	red.Recheck = now.Add(recheckAfter)
	r.Red = &red
}

// RecheckAt has a red base checked again, though it has not moved.
func (r *Record) RecheckAt(now time.Time) {
	if r.Red != nil {
		r.Red.Recheck = now
	}
}

// MarkGreen records that a red base has passed.
func (r *Record) MarkGreen(now time.Time) {
	if r.Red != nil {
		r.Red = nil
		r.GreenAt = now
	}
}

// SetDropped replaces the dropped cards, and returns those that are new. Of one that it has, it keeps where its commit is.
func (r *Record) SetDropped(branch string, cards []DroppedCard, now time.Time) (added []DroppedCard) {
	next := Dropped{Branch: branch}
	var known []DroppedCard
	if r.Dropped != nil {
		next.Since = r.Dropped.Since
		known = r.Dropped.Cards
	}
	for _, lost := range cards {
		at := slices.IndexFunc(known, lost.isSame)
		switch {
		case slices.Contains(r.Settled, lost.Commit):
			continue
		case at < 0: // which makes it another ask, so that no answer covers a card that was not shown
			added = append(added, lost)
			next.Since = now
		case known[at].Host != "":
			lost = known[at]
		}
		next.Cards = append(next.Cards, lost)
	}
	r.Dropped = nil
	if len(next.Cards) > 0 {
		r.Dropped = &next
	}
	return added
}

// IsDropped reports whether the ask has a card's commit.
func (r Record) IsDropped(lost DroppedCard) bool {
	return r.Dropped != nil && slices.ContainsFunc(r.Dropped.Cards, lost.isSame)
}

// Settle takes dropped cards off the ask for good.
func (r *Record) Settle(cards []DroppedCard) {
	for _, lost := range cards {
		r.Settled = append(r.Settled, lost.Commit)
	}
	r.Settled = r.Settled[max(0, len(r.Settled)-maxSettled):]
	if r.Dropped != nil {
		r.SetDropped(r.Dropped.Branch, r.Dropped.Cards, r.Dropped.Since)
	}
}

func (c DroppedCard) isSame(other DroppedCard) bool { return c.Commit == other.Commit }

// RedTree returns the tree of a red base, or "".
func (r Record) RedTree() string {
	if r.Red == nil {
		return ""
	}
	return r.Red.Tree
}

// Read returns the record as last fetched. It uses no network.
func Read(ctx context.Context, shared *git.Shared) (Record, error) {
	_, record, err := load(ctx, shared)
	return record, err
}

// Update publishes what change does to the record. change runs again whenever another writer was first.
func Update(ctx context.Context, shared *git.Shared, message string, change func(*Record)) (record Record, err error) {
	err = git.Retry(ctx, func() error {
		folder, before, err := load(ctx, shared)
		if err != nil {
			return err
		}
		if record, err = decode(shared, folder); err != nil {
			return err
		}
		change(&record)
		if reflect.DeepEqual(record, before) {
			return nil
		}
		record.Version = version
		stored, err := json.Marshal(record)
		if err != nil {
			return err
		}
		update, err := folder.Stage(ctx, message, map[string][]byte{file: stored})
		if err != nil {
			return err
		}
		return shared.Swap(ctx, update)
	})
	return record, err
}

func load(ctx context.Context, shared *git.Shared) (*git.Folder, Record, error) {
	folder, err := shared.Load(ctx, Ref, func(name string) bool { return name == file })
	if err != nil {
		return nil, Record{}, err
	}
	record, err := decode(shared, folder)
	return folder, record, err
}

// decode takes a damaged file for an empty one: what still stands is found again.
func decode(shared *git.Shared, folder *git.Folder) (record Record, err error) {
	if !folder.Has(file) {
		return record, nil
	}
	damage := json.Unmarshal(folder.Files[file], &record)
	if record.Version > version {
		return Record{}, state.CheckVersion(shared.Name(Ref), record.Version, version)
	}
	if damage != nil {
		logging.Dropped(damage, "read the base's health")
		return Record{}, nil
	}
	return record, nil
}
