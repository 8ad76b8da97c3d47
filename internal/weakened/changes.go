package weakened

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
)

// Limits on what is read into memory, in bytes.
const (
	maxBlob  = 2 << 20
	maxTotal = 64 << 20
)

// change is a file of the base that was edited, renamed or deleted.
type change struct {
	oldPath, newPath string // newPath is "" for a deleted file
	oldBlob, newBlob string
}

// listChanges asks git only for object ids, which no attribute or diff driver can alter.
func listChanges(ctx context.Context, repo *git.Repo, base, head string) (changes []change, err error) {
	fields, err := repo.Paths(ctx, "diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--find-renames", "--diff-filter=DMRT",
		"--end-of-options", base, head, "--")
	if err != nil {
		return nil, err
	}
	// An entry is ":MODE MODE ID ID STATUS" and a path. A rename has a second path.
	for len(fields) > 0 {
		header := strings.Fields(fields[0])
		size := 2
		if len(header) == 5 && header[4][0] == 'R' {
			size = 3
		}
		if len(header) != 5 || len(fields) < size {
			return nil, fmt.Errorf("git diff-tree printed the unexpected entry %q", fields[0])
		}
		c := change{oldPath: fields[1], oldBlob: header[2], newBlob: header[3]}
		if header[4] != "D" {
			c.newPath = fields[size-1]
		}
		changes = append(changes, c)
		fields = fields[size:]
	}
	return changes, nil
}

// readBlobs returns contents by id. It leaves out what is over the limits, and what is no blob, such as a submodule.
func readBlobs(ctx context.Context, repo *git.Repo, ids []string) (map[string]string, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	headers, err := repo.Feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--batch-check")
	if err != nil {
		return nil, err
	}
	var wanted strings.Builder
	room := maxTotal
	for header := range strings.Lines(headers) {
		if id, size, ok := parseBlobHeader(header); ok && size <= min(maxBlob, room) {
			wanted.WriteString(id + "\n")
			room -= size
		}
	}
	out, err := repo.Output(ctx, wanted.String(), "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	contents := map[string]string{}
	for rest := string(out); rest != ""; {
		header, body, _ := strings.Cut(rest, "\n")
		id, size, ok := parseBlobHeader(header)
		if !ok || size >= len(body) {
			return nil, fmt.Errorf("git cat-file printed the unexpected entry %q", header)
		}
		contents[id] = body[:size]
		rest = body[size+1:]
	}
	return contents, nil
}

// parseBlobHeader reads "ID blob SIZE".
func parseBlobHeader(header string) (id string, size int, ok bool) {
	fields := strings.Fields(header)
	if len(fields) != 3 || fields[1] != "blob" {
		return "", 0, false
	}
	size, err := strconv.Atoi(fields[2])
	return fields[0], size, err == nil
}

func isBinary(content string) bool { return strings.Contains(content, "\x00") }
