package claude

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/slotkit/slotkit/internal/driver"
	"github.com/slotkit/slotkit/internal/review"
	"github.com/slotkit/slotkit/internal/skill"
)

const (
	// LoopPrompt starts the work-queue skill.
	LoopPrompt = "/slotkit:work-queue"
	// Reviewer is the type of the plugin's review agent.
	Reviewer = "slotkit:reviewer"
)

//go:embed all:plugin
var files embed.FS

// Plugin is the session-only plugin on disk.
type Plugin struct {
	Dir          string
	Binary       string // copied into it, so that a new build cannot break a running slot
	Skill        string // a folder whose files replace the skill's, or ""
	Instructions string // a Markdown file to add to the skill, or ""

	variant skill.Variant
}

// Command is the plugin's own copy of the binary. The client puts its folder last on the PATH.
func (p Plugin) Command() string { return filepath.Join(p.Dir, "bin", "slotkit") }

// SkillFile is the work-queue skill's text.
func (p Plugin) SkillFile() string { return skill.File(p.Dir) }

// Write writes the plugin. With no Binary, the copy that is there stays.
func (p Plugin) Write() error {
	fixed, err := fs.Sub(files, "plugin")
	if err != nil {
		return err
	}
	withCriteria := strings.NewReplacer("{{criteria}}\n", review.Criteria).Replace
	if err := errors.Join(os.RemoveAll(manualMark(p.Dir)), skill.CopyTree(p.Dir, fixed, withCriteria)); err != nil {
		return err
	}
	if err := (skill.Skill{Variant: p.variant, Overrides: p.Skill, Instructions: p.Instructions}).Write(p.Dir); err != nil {
		return err
	}
	if p.Binary == "" {
		return nil
	}
	return driver.CopyBinary(p.Binary, p.Command())
}
