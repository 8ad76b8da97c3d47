package adopt

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/semver"

	"github.com/slotkit/slotkit/internal/exit"
)

// NoPin is the Pin that takes a repository back to a copy of the source.
const NoPin = "none"

const schemaName = "slotkit.schema.json"

// toolkit fills Dir with the source, or with a module that pins it.
func (p *Plan) toolkit(o Options) (err error) {
	if p.source, err = readSource(o.Source); err != nil {
		return err
	}
	if p.Version, err = Version(o.Source); err != nil {
		return err
	}
	if p.Pin, err = parsePin(cmp.Or(o.Pin, p.last.Pin, NoPin)); err != nil {
		return err
	}
	p.next.Pin = p.Pin
	files := map[string]string{
		".gitattributes": "* linguist-vendored text=auto eol=lf\n",
		".gitignore":     "# The repository's own ignore lines must not leave a clone with half of the toolkit.\n!*\n.DS_Store\n/slotkit\n",
		".npmignore":     "*\n",
		schemaName:       p.source[schemaName],
	}
	if p.Pin != "" {
		err = p.amend(Dir+"/go.mod", p.pinned)
	} else {
		maps.Copy(files, p.source)
		if p.last.Pin != "" {
			err = p.unpin()
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		err = cmp.Or(err, p.place(Dir+"/"+name, files[name]))
	}
	has := func(action Action) bool {
		return slices.ContainsFunc(p.Changes, func(c Change) bool { return c.Action == action && strings.HasSuffix(c.Path, ".go") })
	}
	if has(Keep) && has(Update) {
		p.note("Your edits in %s/ were made to the old source. Check that it still builds: `%s doctor`.", Dir, p.Mage)
	}
	return cmp.Or(err, p.inheritDefaults(o.Source))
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
	if err != nil || p.Pin != "" {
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
