package adopt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/forge/connect"
	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/exit"
)

// workflows adds the forge's Actions files. The headless one spends money, so it comes on request, and goes for good
// when it is deleted.
func (p *Plan) workflows(headless bool) error {
	forge := p.Choices.Forge
	if forge.Kind == connect.Local {
		if headless {
			return exit.Usagef("--headless needs a forge with runners, and this repository's is local: add a GitHub or Gitea remote first")
		}
		return nil
	}
	dir := ".github/workflows"
	if forge.Kind == connect.Gitea { // it reads only the first of these that exists, so a new folder could hide the repository's CI
		dir = ".gitea/workflows"
		if i := slices.IndexFunc(detect.WorkflowDirs(), p.exists); i >= 0 {
			dir = detect.WorkflowDirs()[i]
		}
	}
	_, host, _ := strings.Cut(forge.URL, "://")
	data := struct{ Kind, URL, Host, Module, Client, InstallMage string }{forge.Kind, forge.URL, host, module, drivers.Default().Profile().Tested, InstallMage}
	place := func(name string) error {
		content, err := render(name, data)
		return cmp.Or(err, p.place(dir+"/"+name, content))
	}
	const slots = "slotkit-headless.yml"
	if err := place("slotkit-release-note.yml"); err != nil || !headless && !p.exists(dir+"/"+slots) {
		return err
	}
	return place(slots)
}
