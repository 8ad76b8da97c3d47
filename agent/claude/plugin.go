package claude

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// LoopPrompt starts the work-queue skill.
	LoopPrompt = "/slotkit:work-queue"
	// Reviewer is the type of the plugin's review agent.
	Reviewer = "slotkit:reviewer"

	skillDir        = "skills/work-queue"
	maxInstructions = 64 << 10
)

//go:embed all:plugin all:skills
var files embed.FS

// Plugin is the session-only plugin on disk.
type Plugin struct {
	Dir          string
	Binary       string // copied into it, so that a new build cannot break a running slot
	Skill        string // a folder whose files replace the skill's, or ""
	Instructions string // a Markdown file to add to the skill, or ""
}

// Command is the plugin's own copy of the binary.
func (p Plugin) Command() string { return filepath.Join(p.Dir, "bin", "slotkit") }

// SkillFile is the work-queue skill's text.
func (p Plugin) SkillFile() string { return filepath.Join(p.Dir, skillDir, "SKILL.md") }

// Write writes the plugin. With no Binary, the copy that is there stays.
func (p Plugin) Write() error {
	if err := errors.Join(os.RemoveAll(filepath.Join(p.Dir, "skills")), os.RemoveAll(manualMark(p.Dir))); err != nil {
		return err
	}
	if err := errors.Join(copyTree(p.Dir, files, "plugin", asWritten), copyTree(filepath.Join(p.Dir, "skills"), files, "skills", inSessionsCommand)); err != nil {
		return err
	}
	if p.Skill != "" {
		if err := copyTree(filepath.Join(p.Dir, skillDir), os.DirFS(p.Skill), ".", asWritten); err != nil {
			return exit.Usagef("cannot read the folder %s: check agent.skill in slotkit.toml (%w)", p.Skill, err)
		}
	}
	if p.Instructions != "" {
		if err := p.addInstructions(); err != nil {
			return err
		}
	}
	if p.Binary == "" {
		return nil
	}
	return p.copyBinary()
}

func asWritten(content []byte) []byte { return content }

// inSessionsCommand has a page of the built-in skill name the command that the session is to type. The pages are
// written for Mage, and not as templates, so that a copy of one works as it is in an agent.skill folder.
func inSessionsCommand(page []byte) []byte {
	if invoked.Agent() != invoked.Binary {
		return page
	}
	page = regexp.MustCompile(`(?m)^ *If Mage cannot start.*\n`).ReplaceAll(page, nil)
	return regexp.MustCompile(`\bmage\b`).ReplaceAll(page, []byte(invoked.Binary))
}

func copyTree(to string, from fs.FS, root string, edit func([]byte) []byte) error {
	tree, err := fs.Sub(from, root)
	if err != nil {
		return err
	}
	return fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			return os.MkdirAll(filepath.Join(to, path), 0o700)
		}
		content, err := fs.ReadFile(tree, path)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, path), edit(content), 0o600)
	})
}

func (p Plugin) addInstructions() error {
	more, err := text.ReadFile(p.Instructions, maxInstructions)
	if err != nil {
		return exit.Usagef("check agent.instructions in slotkit.toml: %w", err)
	}
	path := p.SkillFile()
	skill, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return state.WriteFile(path, fmt.Appendf(skill, "\n## This repository's instructions\n\n%s\n", more), 0o600)
}

// copyBinary also links it as mage. The client puts bin last on the PATH, so that serves only where Mage is missing.
func (p Plugin) copyBinary() error {
	from, err := os.Open(p.Binary)
	if err != nil {
		return err
	}
	defer from.Close()
	bin := filepath.Dir(p.Command())
	if err := errors.Join(os.RemoveAll(bin), os.Mkdir(bin, 0o700), os.Symlink("slotkit", filepath.Join(bin, "mage"))); err != nil {
		return err
	}
	to, err := os.OpenFile(p.Command(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if err != nil {
		return err
	}
	_, err = to.ReadFrom(from)
	return errors.Join(err, to.Close())
}
