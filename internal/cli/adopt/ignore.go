package adopt

import (
	"cmp"
	"context"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/spec"
)

// ignores keeps Mage's scratch file from git, and slotkit's files from the linters that look into dot folders. Go's
// tools skip those. Specs are among the files, since an approval holds for a spec's exact text.
func (p *Plan) ignores() error {
	manifest, _, err := p.read("package.json")
	err = cmp.Or(err, p.addLines(".gitignore", "mage_output_file.go"))
	for _, list := range [][]string{
		{".prettierignore", Dir + "/", spec.Dir + "/", tasksPath, settingsPath, "slotkit-*.yml"},
		{".markdownlintignore", Dir + "/", spec.Dir + "/"},
		{".stylelintignore", Dir + "/"},
	} {
		if tool := strings.TrimSuffix(list[0][1:], "ignore"); p.exists(list[0]) || strings.Contains(manifest, `"`+tool) {
			err = cmp.Or(err, p.addLines(list[0], list[1:]...))
		}
	}
	// From version 10, ESLint takes the config nearest to each file. The repository's own is not for a program to edit.
	nearest := !regexp.MustCompile(`"eslint": *"\D*\d\b`).MatchString(manifest)
	for _, pattern := range []string{"eslint.config.*", "biome.json*"} {
		paths, _ := fs.Glob(p.root.FS(), pattern) // only a bad pattern fails
		if len(paths) == 0 {
			continue
		}
		content, _, readErr := p.read(paths[0])
		logging.Dropped(readErr, "read a linter's config", "path", paths[0])
		switch {
		case pattern == "eslint.config.*" && nearest:
			err = cmp.Or(err, p.place(Dir+"/eslint.config.mjs", `export default [{ ignores: ["**"] }];`+"\n"))
		case !strings.Contains(content, Dir):
			p.note("Add %s/ to what %s ignores, or it will lint the toolkit's files too.", Dir, paths[0])
		}
	}
	return err
}

func (p *Plan) addLines(path string, lines ...string) error {
	return p.amend(path, func(before string) (after, detail string, err error) {
		lines = slices.DeleteFunc(lines, func(line string) bool {
			return slices.ContainsFunc(strings.Fields(before), func(have string) bool { return strings.Trim(have, "/") == strings.Trim(line, "/") })
		})
		if len(lines) == 0 {
			return before, "", nil
		}
		if before != "" && !strings.HasSuffix(before, "\n") {
			before += "\n"
		}
		return before + strings.Join(lines, "\n") + "\n", "ignores " + strings.Join(lines, " "), nil
	})
}

// noteIgnored warns of new files that `git add` would pass over, and that teammates and slots would then lack.
func (p *Plan) noteIgnored(ctx context.Context, repo *git.Repo) error {
	var paths []string
	for _, change := range p.Changes {
		if change.Action == Create && !Vendored(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	out, err := repo.Feed(ctx, strings.Join(append(paths, Dir+"/"), "\n"), "check-ignore", "--stdin")
	if err == nil {
		p.note("Your ignore lines hide some of these files from git. To share them: `git add -f %s`.", strings.Join(strings.Fields(out), " "))
	}
	if git.ExitedWith(err, 1) { // none is ignored
		return nil
	}
	return err
}
