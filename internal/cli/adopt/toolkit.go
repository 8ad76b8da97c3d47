package adopt

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
)

// NoPin is the Pin that takes a repository back to a copy of the source.
const NoPin = "none"

const schemaName = "slotkit.schema.json"

// Form is the way in which a repository keeps the toolkit.
type Form string

// The forms.
const (
	Archive Form = "archive" // one file of the source, which the launcher unpacks
	Source  Form = "source"  // the source's files, which may be edited
	Pinned  Form = "pinned"  // a go.mod that requires the module
)

// toolkit fills Dir.
func (p *Plan) toolkit(o Options) (err error) {
	if p.source, err = readSource(o.Source); err != nil {
		return err
	}
	if p.Version, err = Version(o.Source); err != nil {
		return err
	}
	if err := p.chooseForm(o); err != nil {
		return err
	}
	if p.last.Pin != "" && p.Form != Pinned {
		if err := p.unpin(); err != nil {
			return err
		}
	}
	switch p.Form {
	case Archive:
		return cmp.Or(p.placeArchive(), p.place(Dir+"/"+schemaName, p.source[schemaName]), p.keepIgnoreFiles())
	case Pinned:
		return cmp.Or(p.amend(Dir+"/go.mod", p.pinned), p.placeModule(map[string]string{schemaName: p.source[schemaName]}))
	}
	if err := p.placeModule(p.source); err != nil {
		return err
	}
	has := func(action Action) bool {
		return slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Action == action && strings.HasSuffix(c.Path, ".go") })
	}
	if has(Keep) && has(Update) {
		p.note("Your edits in %s/ were made to the old source. Check that it still builds: `%s doctor`.", Dir, p.Mage)
	}
	return p.inheritDefaults(o.Source)
}

// chooseForm keeps the repository's form, unless the options ask for another.
func (p *Plan) chooseForm(o Options) (err error) {
	pin := cmp.Or(o.Pin, p.last.Pin, NoPin)
	if o.Form != "" {
		pin = cmp.Or(o.Pin, NoPin)
	}
	if p.Pin, err = parsePin(pin); err != nil {
		return err
	}
	p.next.Pin = p.Pin
	p.next.Archived = o.Form == Archive || o.Form == "" && (p.First || p.last.Archived)
	switch {
	case p.Pin != "" && o.Form != "":
		return exit.Usagef("--pin takes the place of the source, so leave out either it or --source")
	case p.Pin != "":
		p.Form = Pinned
	case p.next.Archived:
		p.Form = Archive
	default:
		p.Form = Source
	}
	if p.Form == Source && o.Form == "" {
		p.note("This repository keeps the toolkit as %d files. `%s init --source=false` makes them one archive.", len(p.source), invoked.Name())
	}
	return nil
}

// ignoreFiles keep git and npm from mistaking the files in Dir for the repository's own.
func ignoreFiles() map[string]string {
	return map[string]string{
		".gitignore": "# The repository's own ignore lines must not leave a clone with half of the toolkit.\n!*\n.DS_Store\n/slotkit\n",
		".npmignore": "*\n",
	}
}

// keepIgnoreFiles is for an archive that follows another form. While those files are there, git cannot tell what the
// repository's own lines would hide.
func (p *Plan) keepIgnoreFiles() (err error) {
	for _, name := range slices.Sorted(maps.Keys(ignoreFiles())) {
		if _, written := p.last.Files[Dir+"/"+name]; written {
			err = cmp.Or(err, p.place(Dir+"/"+name, ignoreFiles()[name]))
		}
	}
	return err
}

// placeModule writes a module's files into Dir.
func (p *Plan) placeModule(module map[string]string) error {
	files := ignoreFiles()
	files[".gitattributes"] = "* linguist-vendored text=auto eol=lf\n"
	maps.Copy(files, module)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := p.place(Dir+"/"+name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

// checkConversion refuses to go over to the archive while an edit depends on the module's files in Dir.
func (p *Plan) checkConversion() error {
	if p.Form != Archive || p.First || p.last.Checksum != "" {
		return nil
	}
	var edited []string
	for _, change := range p.Changes {
		if change.Action != Keep || change.Path == config.File {
			continue
		}
		content, _, err := p.read(change.Path)
		if err != nil {
			return err
		}
		isSource := Vendored(change.Path) && !strings.HasPrefix(path.Base(change.Path), ".")
		isOldLauncher := isLauncher(change.Path) && !strings.Contains(content, path.Base(archivePath))
		if isSource || isOldLauncher || strings.Contains(content, Dir+"/go.mod") {
			edited = append(edited, change.Path)
		}
	}
	if len(edited) > 0 {
		return fmt.Errorf("nothing was written, because your edits to %s would not work with the archive: "+
			"keep the source as files, or delete those and run `%s init --source=false --restore`", strings.Join(edited, ", "), invoked.Binary)
	}
	return nil
}

func parsePin(typed string) (string, error) {
	version := "v" + strings.TrimPrefix(typed, "v")
	major := semver.Major(version)
	switch {
	case typed == NoPin:
		return "", nil
	case semver.Canonical(version) != version || major != "v0" && major != "v1":
		return "", exit.Usagef("--pin takes a full version of slotkit's module, like %s, or %q for a copy of the source; %q is neither", Release, NoPin, typed)
	}
	return version, nil
}

// pinned returns a go.mod that requires the pinned version. Go's own additions to an earlier one stay, as does a replace line.
func (p *Plan) pinned(before string) (after, detail string, err error) {
	if p.last.Pin == "" {
		if before != "" && !slices.Contains(p.last.defaults(Dir+"/go.mod"), hash(before)) {
			return "", "", exit.Errorf(exit.Failed, "%s/go.mod has been edited, and --pin would replace it: delete it and run init again", Dir)
		}
		before = ""
	}
	p.next.Files[Dir+"/go.mod"] = ""
	own, err := modfile.Parse("go.mod", []byte(p.source["go.mod"]), nil)
	if err != nil {
		return "", "", err
	}
	file, err := modfile.Parse(Dir+"/go.mod", []byte(cmp.Or(before, "module pinned\n\ngo "+own.Go.Version+"\n\ntool "+module+"\n")), nil)
	if err != nil {
		return "", "", exit.Usagef("%w: fix or delete the file", err)
	}
	err = file.AddRequire(module, p.Pin)
	// The module's one program is its root. A tool line for another would make `go mod tidy` fail.
	for _, tool := range file.Tool {
		if strings.HasPrefix(tool.Path, module+"/") {
			err = cmp.Or(err, file.DropTool(tool.Path))
		}
	}
	if err != nil {
		return "", "", err
	}
	file.Cleanup()
	return string(modfile.Format(file.Syntax)), "pins " + p.Pin, nil
}

// unpin lets the source's own go.mod and go.sum replace those of the pin, which are Go's work and nobody's edit.
func (p *Plan) unpin() error {
	for _, path := range []string{Dir + "/go.mod", Dir + "/go.sum"} {
		have, _, err := p.read(path)
		if err != nil {
			return err
		}
		p.last.Files[path] = hash(have)
	}
	return nil
}

// inheritDefaults is for a binary that was built from a repository's copy, as that of `mage init` is. Its source holds
// the edits made to the copy, and its embedded manifest says what the defaults were. Were those edits recorded as
// defaults, the next upgrade would overwrite them.
func (p *Plan) inheritDefaults(source fs.FS) error {
	raw, err := fs.ReadFile(source, manifestName)
	if err != nil {
		return nil //nolint:nilerr // slotkit's own checkout has no manifest
	}
	origin, err := parseManifest(string(raw))
	for _, name := range slices.Sorted(maps.Keys(p.source)) {
		path := Dir + "/" + name
		if slices.Contains(origin.defaults(path), hash(p.source[name])) {
			continue
		}
		p.next.Files[path] = origin.Files[path]
		if !slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Path == path }) {
			p.Changes = append(p.Changes, Change{Action: Keep, Path: path})
		}
	}
	return err
}
