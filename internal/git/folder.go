package git

import (
	"bufio"
	"bytes"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/state"
)

// Folder is a flat set of files kept on one shared ref, outside every branch, with its history.
type Folder struct {
	Commit string            // "" when the ref does not exist yet
	Files  map[string][]byte // the content of the files that Load was asked for

	shared *Shared
	name   string
	blobs  map[string]string
}

// Has reports whether the folder holds a file, loaded or not.
func (f *Folder) Has(file string) bool { return f.blobs[file] != "" }

var (
	errNoCommit = errors.New("it holds no commit")
	errMissing  = errors.New("missing")
)

// Load reads the folder on the ref name, with the files that want accepts. It costs one git process. A damaged ref is
// healed first, or is an error.
func (s *Shared) Load(ctx context.Context, name string, want func(file string) bool) (*Folder, error) {
	f, err := s.loadChecked(ctx, s.Local(s.Name(name)), want)
	if errors.Is(err, state.ErrDamaged) { // which names the ref
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.Name(name), err)
	}
	f.shared, f.name = s, name
	return f, nil
}

// Read returns a file that Load was not asked for. If it is damaged and the folder has to go back, that is ErrStale.
func (f *Folder) Read(ctx context.Context, file string) ([]byte, error) {
	content, err := f.shared.Repo.Output(ctx, "", "cat-file", "blob", f.blobs[file])
	if whole, err := isReadable(ctx, err); whole || err != nil {
		return content, err
	}
	healed, err := f.shared.Load(ctx, f.name, func(name string) bool { return name == file })
	if err != nil {
		return nil, err
	}
	if healed.Commit != f.Commit {
		return nil, fmt.Errorf("%s was damaged and is healed, so try again (%w)", f.shared.Name(f.name), ErrStale)
	}
	return healed.Files[file], nil
}

// loadFolder returns an empty folder with errNoCommit.
func (r *Repo) loadFolder(ctx context.Context, rev string, want func(file string) bool) (*Folder, error) {
	f := &Folder{Files: map[string][]byte{}, blobs: map[string]string{}}
	var stderr strings.Builder
	cmd := r.command(ctx, "cat-file", "--batch")
	cmd.Stderr = &stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return nil, err
	}
	err := errors.Join(f.read(batch{in, bufio.NewReader(out)}, rev, want), in.Close())
	exited := cmd.Wait()
	if exited != nil || err != nil && isSystemFailure(stderr.String()) {
		return nil, &Error{Command: "cat-file", Code: cmd.ProcessState.ExitCode(), Stderr: strings.TrimSpace(stderr.String()), err: exited}
	}
	return f, err
}

func (f *Folder) read(objects batch, rev string, want func(string) bool) (err error) {
	if f.Commit, _, err = objects.get(rev); err != nil {
		return err
	}
	if f.Commit == "" {
		return errNoCommit
	}
	tree, err := objects.need(f.Commit + "^{tree}")
	if err != nil {
		return err
	}
	// A tree entry is "MODE NAME\0" and a binary object id.
	for idSize := len(f.Commit) / 2; len(tree) > 0; {
		head, rest, _ := bytes.Cut(tree, []byte{0})
		_, file, _ := strings.Cut(string(head), " ")
		f.blobs[file], tree = hex.EncodeToString(rest[:idSize]), rest[idSize:]
		if want(file) {
			if f.Files[file], err = objects.need(f.blobs[file]); err != nil {
				return err
			}
		}
	}
	return nil
}

// Stage commits changed files (nil deletes one) and returns the update that publishes them.
func (f *Folder) Stage(ctx context.Context, message string, changed map[string][]byte) (Update, error) {
	update, err := f.commit(ctx, message, changed)
	if err == nil || !namesCorruptObject(err) {
		return update, err
	}
	// An earlier try at the same write was cut short, and git took what it left for the object.
	if err := f.shared.Repo.discardCorruptObjects(); err != nil {
		return Update{}, err
	}
	return f.commit(ctx, message, changed)
}

func (f *Folder) commit(ctx context.Context, message string, changed map[string][]byte) (Update, error) {
	repo, blobs := f.shared.Durable(), maps.Clone(f.blobs)
	for file, content := range changed {
		if content == nil {
			delete(blobs, file)
			continue
		}
		id, err := repo.Feed(ctx, string(content), "hash-object", "-w", "--stdin")
		if err != nil {
			return Update{}, err
		}
		blobs[file] = id
	}
	var entries strings.Builder
	for file, id := range blobs {
		fmt.Fprintf(&entries, "100644 blob %s\t%s\n", id, file)
	}
	tree, err := repo.Feed(ctx, entries.String(), "mktree")
	if err != nil {
		return Update{}, err
	}
	commit, err := repo.Internal().Commit(ctx, tree, message+"\n\nNonce: "+rand.Text(), f.Commit)
	return Update{f.shared.Name(f.name), f.Commit, commit}, err
}

// batch talks to `git cat-file --batch`.
type batch struct {
	in  io.Writer
	out *bufio.Reader
}

// get returns an empty id for an object that is missing.
func (b batch) get(rev string) (id string, content []byte, err error) {
	if _, err := fmt.Fprintln(b.in, rev); err != nil {
		return "", nil, err
	}
	line, err := b.out.ReadString('\n')
	header := strings.Fields(line)
	if err != nil || len(header) != 3 {
		return "", nil, err
	}
	size, err := strconv.Atoi(header[2])
	if err != nil {
		return "", nil, err
	}
	content = make([]byte, size+1)
	_, err = io.ReadFull(b.out, content)
	return header[0], content[:size], err
}

func (b batch) need(rev string) ([]byte, error) {
	id, content, err := b.get(rev)
	if err == nil && id == "" {
		err = fmt.Errorf("object %s is %w (`git fsck` checks the repository)", rev, errMissing)
	}
	return content, err
}

// ClockSkew is how far the clock of a machine that writes to a folder is allowed to lag.
const ClockSkew = time.Hour

// ChangedSince returns a want for Load that accepts the files which have changed since a time. It accepts more where it
// cannot tell, as for a folder that is new, or damaged and about to be healed.
func (s *Shared) ChangedSince(ctx context.Context, name string, since time.Time) func(file string) bool {
	ref := s.Local(s.Name(name))
	before, err := s.Repo.Run(ctx, "rev-list", "-1", fmt.Sprint("--min-age=", max(0, since.Add(-ClockSkew).Unix())), ref, "--")
	if err != nil || before == "" {
		return func(string) bool { return true }
	}
	files, err := s.Repo.Paths(ctx, "diff-tree", "--name-only", "-z", before, ref, "--")
	slices.Sort(files)
	return func(file string) bool {
		_, changed := slices.BinarySearch(files, file)
		return changed || err != nil
	}
}
