package claude

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/text"
)

// maxSettings is the limit on a settings file, in bytes.
const maxSettings = 4 << 20

// readJSON decodes one of the client's own files.
func readJSON(path string, into any) error {
	content, err := text.ReadFile(path, maxSettings)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(content), into)
}

// ownSettingsFiles lists the user's and the project's settings for a session in worktree, from the weakest to the
// strongest.
func ownSettingsFiles(checkout, worktree string) []string {
	return slices.Compact([]string{
		filepath.Join(configDir(), "settings.json"),
		filepath.Join(worktree, ".claude", "settings.json"),
		filepath.Join(checkout, ".claude", "settings.local.json"),
		filepath.Join(worktree, ".claude", "settings.local.json"),
	})
}

// managedDir returns the folder of an administrator's settings, which no flag overrides.
func managedDir() string {
	system := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		system = "/Library/Application Support/ClaudeCode"
	}
	return cmp.Or(os.Getenv("SLOTKIT_MANAGED_SETTINGS"), system)
}

// managedFiles lists the managed settings, from the weakest to the strongest.
func managedFiles() []string {
	paths := []string{filepath.Join(managedDir(), "managed-settings.json")}
	dropIns := filepath.Join(managedDir(), "managed-settings.d")
	entries, _ := os.ReadDir(dropIns) // most machines have none
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".json") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(dropIns, name))
		}
	}
	return paths
}

// fileThatSets returns the file by which a setting is true, or "". The last file to state it counts. One that cannot
// be read is passed over, since the client itself complains of it.
func fileThatSets(key string, paths []string) (found string) {
	for _, path := range paths {
		var settings map[string]any
		if readJSON(path, &settings) != nil {
			continue
		}
		switch settings[key] {
		case true:
			found = path
		case false:
			found = ""
		}
	}
	return found
}

// checkHooks reports the settings that keep the plugin's hooks or slotkit's rules from a session.
func checkHooks(s driver.Setup) driver.Finding {
	const (
		check  = "hooks"
		noHook = ", so a session would get no card and have no guards"
		fix    = "ask the machine's administrator to take that setting out, or run slots on another machine"
	)
	managed := managedFiles()
	for _, key := range []string{"disableAllHooks", "allowManagedHooksOnly", "disableSideloadFlags"} {
		if path := fileThatSets(key, managed); path != "" {
			return driver.Fail(check, key+" in "+path+" turns off slotkit's hooks"+noHook, fix)
		}
	}
	if path := fileThatSets("allowManagedPermissionRulesOnly", managed); path != "" {
		detail := "allowManagedPermissionRulesOnly in " + path + " has Claude Code ignore slotkit's rules and agent.allow"
		if mode := s.Config.PermissionMode; mode == "auto" || mode == "bypassPermissions" {
			return driver.Warn(check, detail, fix)
		}
		return driver.Fail(check, detail+", so no session could commit unasked", `set agent.permission_mode = "auto", or `+fix)
	}
	if path := fileThatSets("disableAllHooks", ownSettingsFiles(s.Checkout, s.Checkout)); path != "" {
		return driver.Warn(check, "disableAllHooks in "+path+" does not hold in slots: they need hooks, and so run yours too",
			"take out the hooks that must not run, and then that setting")
	}
	return driver.Pass(check, "no setting turns them off")
}
