package claude

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/git"
	"github.com/slotkit/slotkit/internal/homedir"
)

// envInSandbox is set for each command that the client runs in its sandbox.
const envInSandbox = "SANDBOX_RUNTIME"

var _ interface {
	driver.Sandboxer
	driver.Tidier
} = claudeCode{}

// sandboxSettings is the sandbox's part of the settings. The client adds its lists to the user's, and a switch that
// is left out stays as the user has it.
type sandboxSettings struct {
	Enabled           bool     `json:"enabled,omitempty"`
	AutoAllow         bool     `json:"autoAllowBashIfSandboxed,omitempty"`
	FailIfUnavailable bool     `json:"failIfUnavailable,omitempty"`
	AllowUnsandboxed  *bool    `json:"allowUnsandboxedCommands,omitempty"`
	Excluded          []string `json:"excludedCommands"`
	Filesystem        struct {
		AllowWrite []string `json:"allowWrite,omitempty"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
	} `json:"filesystem,omitzero"`
	Credentials struct {
		Variables []hidden `json:"envVars"`
		Files     []hidden `json:"files"`
	} `json:"credentials,omitzero"`
	Network struct {
		Strict bool `json:"strictAllowlist"`
	} `json:"network,omitzero"`
}

// hidden is a variable or a file that a sandboxed command cannot read.
type hidden struct {
	Name string `json:"name,omitempty"`
	Path string `json:"path,omitempty"`
	Mode string `json:"mode"`
}

// confine adds what a session needs in order to work in the sandbox.
func (file *settingsFile) confine(l driver.Launch) error {
	// The exclusions do nothing without a sandbox, and also serve one that is turned on where slotkit does not look.
	file.Sandbox = &sandboxSettings{Excluded: agentCommandPatterns()}
	if !l.Config.Sandbox && !readOwnSandbox(l.Checkout, l.Worktree).Enabled {
		return nil
	}
	ctx := context.Background()
	if err := requireSandbox(ctx, l.Setup); err != nil { // the key may have been set since the slot started
		return err
	}
	repo, err := git.Open(ctx, l.Worktree)
	if err != nil {
		return err
	}
	file.openFolders(ctx, l)
	if l.Config.Sandbox {
		file.enforceSandbox()
		file.hideSecrets(ctx, repo)
	}
	return file.ignorePlaceholders(ctx, repo, l.Dir)
}

// openFolders lets sandboxed commands write where a build must.
func (file *settingsFile) openFolders(ctx context.Context, l driver.Launch) {
	writable := homedir.MakeCaches(ctx)
	if l.Scratch != "" {
		writable = append(writable, l.Scratch)
		file.Env["MAGEFILE_CACHE"] = filepath.Join(l.Scratch, ".mage") // Mage compiles on each run, and the slot's folder is read-only
	}
	file.Sandbox.Filesystem.AllowWrite = writable
}

// enforceSandbox turns the sandbox on, with no way out of it and no dialog.
func (file *settingsFile) enforceSandbox() {
	file.Sandbox.Enabled = true
	file.Sandbox.AutoAllow = true
	file.Sandbox.FailIfUnavailable = true
	file.Sandbox.AllowUnsandboxed = new(false)
	file.Sandbox.Network.Strict = true // else a refused host is offered in a dialog that fires no hook
	// Auto-allow alone still asks about a loop, `eval` or `NAME=value command`.
	file.Permissions.Allow = append(file.Permissions.Allow, "Bash")
}

// hideSecrets keeps tokens from sandboxed commands and from the Read tool, and slotkit's state from being written.
func (file *settingsFile) hideSecrets(ctx context.Context, repo *git.Repo) {
	credentials := &file.Sandbox.Credentials
	for _, name := range slices.Concat(homedir.TokenVariables(), keyVariables()) {
		credentials.Variables = append(credentials.Variables, hidden{Name: name, Mode: "deny"})
	}
	clone := filepath.Join(repo.Common, "slotkit")
	for _, path := range slices.Concat(homedir.TokenFiles(), repo.CredentialStores(ctx), []string{filepath.Join(clone, "inbox.json")}) {
		credentials.Files = append(credentials.Files, hidden{Path: path, Mode: "deny"})
		file.Permissions.Deny = append(file.Permissions.Deny, pathRule("Read", path).String()) // else the Read tool asks
	}
	file.Sandbox.Filesystem.DenyWrite = []string{clone}
}

// ownSandbox is what the user's own settings say of the sandbox.
type ownSandbox struct {
	Enabled bool `json:"enabled"`
	Nested  bool `json:"enableWeakerNestedSandbox"` // for a container that cannot mount /proc
}

// readOwnSandbox passes over a settings file that cannot be read, since the client itself complains of it.
func readOwnSandbox(checkout, worktree string) ownSandbox {
	var settings struct {
		Sandbox ownSandbox `json:"sandbox"`
	}
	for _, path := range ownSettingsFiles(checkout, worktree) {
		_ = readJSON(path, &settings)
	}
	return settings.Sandbox
}

func (claudeCode) InSandbox() bool { return os.Getenv(envInSandbox) != "" }

func (claudeCode) WayOut(command string) string {
	return "The rest of the line kept it there, and what came before it has run. Type `" + command +
		"` and its arguments as a command of their own: no other program, pipe, redirection, variable or path"
}
