package delegate

import (
	"context"
	"slices"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/drivers"
	"github.com/slotkit/slotkit/internal/homedir"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/work"
	"github.com/slotkit/slotkit/internal/workspace"
)

const (
	introduction = "Another agent, at work in this folder, gives you the task below. Your last message is all that it gets back, and nobody " +
		"can answer a question. Follow the repository's AGENTS.md, or else its CLAUDE.md. Your commands have no network. "
	mayRead  = "You can read, but change nothing."
	mayWrite = "You can change the files here, but not commit: say what you have changed."
)

func assignment(ctx context.Context, ws *workspace.Workspace, own *work.Session, agent driver.Driver, task Task) driver.Assignment {
	rights := mayRead
	if task.Write {
		rights = mayWrite
	}
	return driver.Assignment{
		Setup:     drivers.Setup(agent, ws, own.Slot.Path()),
		OffLimits: offLimits(ctx, ws),
		Prompt:    introduction + rights + "\n\n" + task.Text,
		Write:     task.Write,
		Worktree:  own.Worktree,
		Scratch:   work.Scratch(own.Worktree),
		Binary:    drivers.Of(own.Agent).Files(own.Slot.Path()).Binary,
	}
}

// offLimits is the same whether or not the session has a sandbox, since one can be turned on where slotkit does not look.
func offLimits(ctx context.Context, ws *workspace.Workspace) driver.OffLimits {
	all := driver.OffLimits{
		Variables: homedir.TokenVariables(),
		Files:     slices.Concat(homedir.TokenFiles(), homedir.KeyFolders(), ws.Repo.CredentialStores(ctx), []string{ws.State.Path("inbox.json")}),
	}
	for _, d := range drivers.All() {
		if confiner, ok := d.(driver.Confiner); ok {
			own := confiner.OffLimits()
			all.Variables = append(all.Variables, own.Variables...)
			all.Files = append(all.Files, own.Files...)
			all.Settings = append(all.Settings, own.Settings...)
		}
	}
	return all
}

// tidy removes the placeholder that a sandbox leaves for a missing settings file, when it is ended in mid-command.
func tidy(ws *workspace.Workspace, own *work.Session) {
	for _, d := range drivers.All() {
		if tidier, ok := d.(driver.Tidier); ok {
			logging.Dropped(tidier.Tidy(own.Worktree, ws.Repo.Common), "tidy up after a delegate", "slot", own.Slot.N)
		}
	}
}
