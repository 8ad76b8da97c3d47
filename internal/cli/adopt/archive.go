package adopt

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/slotkit/slotkit/internal/git"
)

// archivePath is the toolkit's source as one file. The launcher knows this name, and the manifest's checksum of it.
const archivePath = Dir + "/source.zip"

// placeArchive writes the archive, whatever the file held: one that differs from its checksum is of no use to anybody.
func (p *Plan) placeArchive() error {
	archive, found, err := p.read(archivePath)
	if err != nil {
		return err
	}
	// Another release of Go may compress the same files to other bytes, which would be a change with nothing to review.
	if checksum(archive) != p.last.Checksum || !holds(archive, p.source) {
		if archive, err = pack(p.source); err != nil {
			return err
		}
		change := Change{Action: Create, Path: archivePath, content: archive}
		if found {
			change.Action = Update
		}
		p.Changes = append(p.Changes, change)
	}
	p.next.Checksum = checksum(archive)
	p.next.Files[archivePath] = hash(archive)
	return nil
}

// CheckArchive returns an error if the checkout at root keeps the toolkit as an archive that the launcher would refuse.
func CheckArchive(root string) error {
	raw, _ := os.ReadFile(filepath.Join(root, ManifestPath))
	recorded, _ := parseManifest(string(raw)) // one that cannot be read has no checksum
	archive, _ := os.ReadFile(filepath.Join(root, archivePath))
	if recorded.Checksum != "" && checksum(string(archive)) != recorded.Checksum {
		return fmt.Errorf("%s is missing, or does not match the checksum in %s", archivePath, ManifestPath)
	}
	return nil
}

func checksum(archive string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(archive))) }

// pack returns a zip file that depends on nothing but the files' names and content.
func pack(files map[string]string) (string, error) {
	var archive strings.Builder
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)}
		header.SetMode(0o644)
		entry, err := writer.CreateHeader(header)
		if err != nil {
			return "", err
		}
		if _, err := io.WriteString(entry, files[name]); err != nil {
			return "", err
		}
	}
	err := writer.Close()
	return archive.String(), err
}

// holds reports whether an archive has exactly these files.
func holds(archive string, files map[string]string) bool {
	reader, err := zip.NewReader(strings.NewReader(archive), int64(len(archive)))
	if err != nil {
		return false
	}
	packed, err := readSource(reader)
	return err == nil && maps.Equal(packed, files)
}

// protectArchive overrides attributes with which git would change the archive's bytes, or hand it to Git LFS, which a
// clone may lack.
func (p *Plan) protectArchive(ctx context.Context, repo *git.Repo) error {
	const path = Dir + "/.gitattributes"
	if p.Form != Archive {
		return nil
	}
	out, err := repo.Run(ctx, "check-attr", "--all", archivePath)
	if err != nil {
		return err
	}
	// The file that init wrote hides the attributes that it overrides.
	if _, written := p.last.Files[path]; written || convertsBinaries(out) {
		return p.place(path, "source.zip binary -filter\n")
	}
	return nil
}

// convertsBinaries reads what `git check-attr --all` prints for one file.
func convertsBinaries(listing string) bool {
	attributes := map[string]string{}
	for line := range strings.Lines(listing) {
		if fields := strings.SplitN(strings.TrimSpace(line), ": ", 3); len(fields) == 3 {
			attributes[fields[1]] = fields[2]
		}
	}
	isText := attributes["text"] == "set" || attributes["text"] == "" && attributes["eol"] != ""
	return isText || attributes["filter"] != "" && attributes["filter"] != "unset"
}
