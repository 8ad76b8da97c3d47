package detect

import (
	"encoding/json"
	"strings"
)

const packageFile = "package.json"

// packageManifest is a package.json.
type packageManifest struct {
	Scripts, Dependencies, DevDependencies map[string]json.RawMessage
	Workspaces                             json.RawMessage
	PackageManager                         string
}

func readPackage(files tree) (manifest packageManifest, err error) {
	err = json.Unmarshal([]byte(files.text(packageFile)), &manifest)
	return manifest, err
}

func npmLockFiles() []string { return []string{"package-lock.json", "npm-shrinkwrap.json"} }

func packageManager(files tree, manifest packageManifest) string {
	switch named, _, _ := strings.Cut(manifest.PackageManager, "@"); {
	case named == "pnpm" || files.has("pnpm-lock.yaml"):
		return "pnpm"
	case named == "yarn" || files.has("yarn.lock"):
		return "yarn"
	case named == "bun" || files.has("bun.lock") || files.has("bun.lockb"):
		return "bun"
	}
	return "npm"
}

// tasks returns the scripts. Each names its pre and post scripts, which run with it.
func (m packageManifest) tasks() tasks {
	all := tasks{}
	for name, raw := range m.Scripts {
		var script string
		if json.Unmarshal(raw, &script) != nil { // some packages keep comments here, as lists
			continue
		}
		all[name] = script
		for _, hook := range []string{"pre" + name, "post" + name} {
			if m.Scripts[hook] != nil {
				all[name] += "\n" + hook
			}
		}
	}
	return all
}
