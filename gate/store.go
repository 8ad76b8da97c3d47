package gate

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/state"
)

// How many of each the clone keeps.
const (
	keptPasses   = 2000
	keptReceipts = 500
	keptFailures = 200
	keptLogs     = 20
)

// pass records that a step passed on certain inputs.
type pass struct {
	Took time.Duration `json:"took_ns"`
	// Left is a digest of what a step of the job exported to later steps, or "" if it exported nothing.
	Left   string `json:"left,omitempty"`
	NotRun string `json:"not_run,omitempty"` // why the step's condition, evaluated at run time, skipped it
}

// store is a folder of cache records. Each file is named by the digest of its inputs.
type store[T any] struct {
	dir  string
	keep int
}

func passesIn(st state.Dir) store[pass] { return store[pass]{st.Path("gate", "passes"), keptPasses} }

// failuresIn holds a mark for each step that has failed on certain inputs, and not passed on them since.
func failuresIn(st state.Dir) store[struct{}] {
	return store[struct{}]{st.Path("gate", "failures"), keptFailures}
}

func receiptsIn(st state.Dir) store[Result] {
	return store[Result]{st.Path("gate", "receipts"), keptReceipts}
}

func (s store[T]) file(key string) state.File[*T] {
	return state.File[*T]{Path: filepath.Join(s.dir, key+".json"), Version: 1}
}

// get returns nil for a record that is missing or damaged, since running the step again fixes both.
func (s store[T]) get(key string) (*T, error) { return s.file(key).Read() }

func (s store[T]) put(key string, record T) error {
	if _, err := s.get(key); err != nil {
		return err
	}
	return s.file(key).Write(&record)
}

func (s store[T]) remove(key string) error {
	if record, err := s.get(key); record == nil {
		return err
	}
	if err := os.Remove(s.file(key).Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// prune deletes the oldest entries of a folder that holds more than keep, except those in use. It deletes an extra
// tenth, so that most calls only count names.
func prune(dir string, keep int, inUse func(path string) bool) {
	entries, _ := os.ReadDir(dir)
	if len(entries) <= keep {
		return
	}
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos[min(len(infos), keep-keep/10):] {
		if path := filepath.Join(dir, info.Name()); inUse == nil || !inUse(path) {
			logging.Dropped(os.RemoveAll(path), "prune the gate's files")
		}
	}
}

func digest(parts ...any) string {
	encoded, _ := json.Marshal(parts) // only strings, numbers, and structs and maps of them
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// Receipt returns the run in which every step of def passed on exactly this tree, which may be given as any revision.
// Failing that, it returns one on the part of the tree that repo has checked out, whose Absent is not 0.
func Receipt(ctx context.Context, repo *git.Repo, st state.Dir, def Definition, tree string) (Result, bool, error) {
	tree, err := treeOf(ctx, repo, tree)
	if err != nil {
		return Result{}, false, err
	}
	result, err := receiptsIn(st).get(def.Key(tree))
	if result == nil && err == nil {
		result, err = sparseReceipt(ctx, repo, st, def, tree)
	}
	if result == nil {
		return Result{}, false, err
	}
	return *result, true, nil
}

func sparseReceipt(ctx context.Context, repo *git.Repo, st state.Dir, def Definition, tree string) (*Result, error) {
	absent, err := repo.Absent(ctx)
	if err != nil || len(absent) == 0 {
		return nil, err
	}
	return receiptsIn(st).get(def.Key(seen(tree, absent)))
}
