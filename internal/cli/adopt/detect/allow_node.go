package detect

import "slices"

// taskRunner matches the programs that would take an argument as one more task to run.
var taskRunner = lazyRegexp(`\b(run-[sp]|npm-run-all|concurrently|turbo|nx|lerna|gulp|grunt|make)\b`)

func nodeCommands(dir folder, c *commands) {
	if !dir.has(packageFile) {
		return
	}
	manifest, err := readPackage(dir.tree)
	if err != nil { // the choice of the gate reports it
		return
	}
	manager := inheritedManager(dir)
	scripts := manifest.tasks()
	for _, name := range scripts.checks() {
		for _, line := range scriptCommands(manager, name) {
			switch {
			case scripts.ships(name):
				c.refuse(line)
				c.refuse(line + " *")
			case taskRunner().MatchString(scripts[name]):
				c.exact("", line)
				c.refuse(line + " *")
			default:
				c.open("", line)
			}
		}
	}
	if manager == "bun" {
		c.open("bun", "test")
	}
	// npx and bunx download a program that is missing, so only those that the package declares are allowed.
	launcher := map[string]string{"npm": "npx", "pnpm": "pnpm exec", "yarn": "yarn", "bun": "bunx"}[manager]
	for _, tool := range []struct{ dependency, command string }{
		{"jest", "jest"}, {"vitest", "vitest"}, {"mocha", "mocha"}, {"@playwright/test", "playwright test"}, {"typescript", "tsc"},
		{"eslint", "eslint"}, {"prettier", "prettier"}, {"@biomejs/biome", "biome check"}, {"@biomejs/biome", "biome format"}, {"typedoc", "typedoc"},
	} {
		if manifest.DevDependencies[tool.dependency] != nil || manifest.Dependencies[tool.dependency] != nil {
			c.open(launcher, tool.command)
		}
	}
	c.open("node", "--test")
}

// inheritedManager returns the package manager that a folder names, or else the workspace around it.
func inheritedManager(dir folder) string {
	manifest, _ := readPackage(dir.tree) // a folder between the two has none
	manager := packageManager(dir.tree, manifest)
	if manager != "npm" || dir.parent == nil || slices.ContainsFunc(npmLockFiles(), dir.has) {
		return manager
	}
	return inheritedManager(*dir.parent)
}

// scriptCommands lists the ways in which a script is run.
func scriptCommands(manager, name string) []string {
	long := manager + " run " + name
	if manager == "pnpm" || manager == "yarn" || manager == "npm" && name == "test" {
		return []string{manager + " " + name, long}
	}
	return []string{long}
}
