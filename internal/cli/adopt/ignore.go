package adopt

import (
	"cmp"
	"context"
	"encoding/json"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/spec"
)

const (
	mageScratch = "mage_output_file.go"
	// maxNewFiles is how many files an adoption may add and still pass a code review.
	maxNewFiles = 12
)

// ignoreList is a tool's ignore file, and the lines that it needs.
type ignoreList struct {
	path  string
	lines []string
}

// linterLists are for the linters that look into dot folders. Go's tools skip those. Specs are among the files, since
// an approval holds for a spec's exact text.
func linterLists() []ignoreList {
	return []ignoreList{
		{".prettierignore", []string{Dir + "/", spec.Dir + "/", tasksPath, settingsPath, "slotkit-*.yml"}},
		{".markdownlintignore", []string{Dir + "/", spec.Dir + "/"}},
		{".stylelintignore", []string{Dir + "/"}},
	}
}

// gitIgnores keeps Mage's scratch file from git, and the archive from lines such as *.zip.
func (p *Plan) gitIgnores(ctx context.Context, repo *git.Repo) error {
	lines := []string{mageScratch}
	if p.Form == Archive {
		hidden, err := ignored(ctx, repo, Dir+"/", archivePath, ManifestPath, Dir+"/"+schemaName)
		if err != nil {
			return err
		}
		if slices.Contains(hidden, Dir+"/") { // no line brings back a file whose folder is ignored
			hidden = nil
		}
		for _, path := range hidden {
			lines = append(lines, "!/"+path)
		}
	}
	return p.addLines(ignoreList{".gitignore", lines})
}

// nodeIgnores keeps slotkit's files from the linters of a Node project, and from its published package.
func (p *Plan) nodeIgnores() error {
	manifest, found, err := p.read("package.json")
	for _, list := range linterLists() {
		tool := strings.TrimSuffix(list.path[1:], "ignore")
		isUsed := p.exists(list.path) || strings.Contains(manifest, `"`+tool)
		if isUsed && (tool != "stylelint" || p.Form == Source) { // only the source has style sheets
			err = cmp.Or(err, p.addLines(list))
		}
	}
	if p.Form == Archive && found && publishesEveryFile(manifest) {
		err = cmp.Or(err, p.addLines(ignoreList{Dir + "/.npmignore", []string{"*"}}))
	}
	// From version 10, ESLint takes the config nearest to each file. The repository's own is not for a program to edit.
	switch {
	case p.Form != Source:
	case regexp.MustCompile(`"eslint": *"\D*\d\b`).MatchString(manifest):
		p.askToIgnore("eslint.config.*")
	case p.firstMatch("eslint.config.*") != "":
		err = cmp.Or(err, p.place(Dir+"/eslint.config.mjs", `export default [{ ignores: ["**"] }];`+"\n"))
	}
	p.askToIgnore("biome.json*")
	return err
}

func publishesEveryFile(manifest string) bool {
	var fields struct{ Private, Files any }
	_ = json.Unmarshal([]byte(strings.TrimPrefix(manifest, bom)), &fields) // detection reports a file that cannot be read
	return fields.Private != true && fields.Files == nil
}

func (p *Plan) firstMatch(pattern string) string {
	paths, _ := fs.Glob(p.root.FS(), pattern) // only a bad pattern fails
	return append(paths, "")[0]
}

func (p *Plan) askToIgnore(configPattern string) {
	path := p.firstMatch(configPattern)
	if path == "" {
		return
	}
	content, _, err := p.read(path)
	logging.Dropped(err, "read a linter's config", "path", path)
	if !strings.Contains(content, Dir) {
		p.note("Add %s/ to what %s ignores, or it will lint the toolkit's files too.", Dir, path)
	}
}

// addLines offers the lines that an ignore file lacks.
func (p *Plan) addLines(list ignoreList) error {
	return p.extend(list.path, func(before string) (after, detail string, err error) {
		var added []string
		for _, line := range list.lines {
			isSame := func(have string) bool { return strings.Trim(have, "/") == strings.Trim(line, "/") }
			if !slices.ContainsFunc(strings.Fields(before), isSame) && p.offer(list.path, line+"\n") {
				added = append(added, line)
			}
		}
		switch {
		case len(added) == 0:
			return before, "", nil
		case p.First && p.Form == Archive && list.path != ".gitignore" && !p.exists(list.path) && p.newFiles() >= maxNewFiles:
			p.note("To keep this change small, %s is left out. `%s init --restore` adds it.", list.path, invoked.Name())
			return before, "", nil
		}
		return withFinalNewline(before) + strings.Join(added, "\n") + "\n", "the lines " + strings.Join(added, " "), nil
	})
}

// newFiles counts the files that a first init has planned so far, and the manifest, which comes last.
func (p *Plan) newFiles() int {
	count := 1
	for _, change := range p.Changes {
		if change.Action == Create {
			count++
		}
	}
	return count
}

// noteIgnored warns of new files that `git add` would pass over, and that teammates and slots would then lack.
func (p *Plan) noteIgnored(ctx context.Context, repo *git.Repo) error {
	var paths []string
	for _, change := range p.Changes {
		if change.Action == Create && !Vendored(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	hidden, err := ignored(ctx, repo, append(paths, Dir+"/")...)
	if len(hidden) > 0 {
		p.note("Your ignore lines hide some of these files from git. To share them: `git add -f %s`.", strings.Join(hidden, " "))
	}
	return err
}

// ignored returns those of the paths that git ignores.
func ignored(ctx context.Context, repo *git.Repo, paths ...string) ([]string, error) {
	out, err := repo.Feed(ctx, strings.Join(paths, "\n"), "check-ignore", "--stdin")
	if git.ExitedWith(err, 1) {
		return nil, nil
	}
	return strings.Fields(out), err
}
