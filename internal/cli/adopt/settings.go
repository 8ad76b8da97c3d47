package adopt

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/workspace"
)

// settings writes the config, unless the repository has made it its own.
func (p *Plan) settings(ctx context.Context, ws *workspace.Workspace, forge string) (err error) {
	if ws.Config, err = config.Load(ws.Repo.Root); err != nil {
		return err
	}
	have, found, err := p.read(config.File)
	if err != nil {
		return err
	}
	if found && !slices.Contains(p.last.defaults(config.File), hash(have)) {
		if p.Choices, err = detect.Configured(ctx, ws); err != nil {
			return err
		}
		if forge != "" && forge != p.Choices.Forge.Kind {
			return exit.Usagef("%s has been edited, so it decides the forge: set kind = %q under [forge] there, and leave out --forge", config.File, forge)
		}
		p.next.Files[config.File] = p.last.Files[config.File]
		p.Changes = append(p.Changes, Change{Action: Keep, Path: config.File})
		return nil
	}
	if p.Choices, err = detect.Choose(ctx, ws, forge, chosenFor(have)); err != nil {
		return err
	}
	p.Choices.Prove = !found || ws.Config.Plan.Prove // an upgrade must not refuse what works today
	if earlier := ws.Config; found && (earlier.Gate.Workflow != "" || len(earlier.Gate.Steps) > 0) {
		p.Choices.Allow = onlyAmong(p.Choices.Allow, earlier.Agent.Allow) // a better gate is no reason to let sessions run more
	}
	p.chooseMethod(ctx, ws)
	content, err := render(config.File, p.Choices)
	if err != nil {
		return err
	}
	if ws.Config, err = config.Parse(config.File, []byte(content)); err != nil {
		return err
	}
	if found && sameButForRules(have, ws.Config) {
		// An upgrade must not change what sessions may run. Doctor suggests the rules instead.
		p.Choices.Allow = nil
		content = have
		if ws.Config, err = config.Load(ws.Repo.Root); err != nil {
			return err
		}
	}
	return p.place(config.File, content)
}

// onlyAmong returns the allowances without the commands that are not among the rules.
func onlyAmong(allowances []detect.Allowance, rules []string) (kept []detect.Allowance) {
	for _, allowance := range allowances {
		narrowed := detect.Allowance{Toolchain: allowance.Toolchain}
		for i, rule := range allowance.Rules() {
			if slices.Contains(rules, rule) {
				narrowed.Commands = append(narrowed.Commands, allowance.Commands[i])
			}
		}
		if len(narrowed.Commands) > 0 {
			kept = append(kept, narrowed)
		}
	}
	return kept
}

// chosenFor returns the operating system for which init chose the gate in a config, as the template notes it, or "".
func chosenFor(content string) string {
	for _, system := range []string{"Linux", "macOS"} {
		if strings.Contains(content, "Init chose it for "+system) {
			return system
		}
	}
	return ""
}

// sameButForRules reports whether a config file says what was detected, agent.allow aside.
func sameButForRules(content string, detected config.Config) bool {
	written, err := config.Parse(config.File, []byte(content))
	written.Agent.Allow = detected.Agent.Allow
	return err == nil && reflect.DeepEqual(written, detected)
}
