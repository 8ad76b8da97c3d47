// Package skill writes the work-queue skill: the steps by which a session takes its card to a pull request.
//
// The pages are written for Claude Code and for Mage, and not as templates, so that a copy of one works as it is in an
// agent.skill folder. What differs for a session is edited in as they are written.
package skill

import (
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/state"
	"github.com/slotkit/slotkit/internal/text"
)

const (
	// RootVariable stands in a page for the folder that Write is given.
	RootVariable = "${CLAUDE_PLUGIN_ROOT}"

	// ResumePrompt has an interrupted conversation go on.
	ResumePrompt = "This session was interrupted. See where you stand with `git status` and `git log`, then go on with the work-queue skill."

	name            = "work-queue"
	maxInstructions = 64 << 10

	reviewBySubagent = "Start the `slotkit:reviewer` agent with the prompt \"Review\". It is"
	reviewByCommand  = "Run `%s pr review`, which takes some minutes. A fresh reviewer is"
)

var (
	//go:embed work-queue
	builtIn embed.FS
	//go:embed delegating.md
	delegating string
)

// Variant is what differs between the sessions of one agent.
type Variant struct {
	ReviewByCommand bool // `mage pr review` takes the place of the reviewing subagent
	Delegates       bool // `mage delegate` works
}

// Skill is the skill as one session gets it.
type Skill struct {
	Variant
	Overrides    string   // a folder whose files replace the built-in ones, or ""
	Instructions string   // a Markdown file to add, or ""
	Edits        []string // pairs of a passage and what a driver's agent reads in its place
	Addendum     string   // the driver's own section
}

func folder(root string) string { return filepath.Join(root, "skills", name) }

// File is the main page of the skill under root.
func File(root string) string { return filepath.Join(folder(root), "SKILL.md") }

// Write replaces the skill under root.
func (s Skill) Write(root string) error {
	if err := os.RemoveAll(filepath.Dir(folder(root))); err != nil {
		return err
	}
	pages, err := fs.Sub(builtIn, name)
	if err != nil {
		return err
	}
	if err := CopyTree(folder(root), pages, func(page string) string { return s.edit(InSessionsCommand(page)) }); err != nil {
		return err
	}
	if s.Overrides != "" {
		if err := CopyTree(folder(root), os.DirFS(s.Overrides), s.edit); err != nil {
			return exit.Usagef("cannot read the folder %s: check agent.skill in slotkit.toml (%w)", s.Overrides, err)
		}
	}
	return s.addSections(File(root))
}

func (s Skill) edit(page string) string {
	edits := s.Edits
	if s.ReviewByCommand {
		edits = slices.Concat(edits, []string{reviewBySubagent, fmt.Sprintf(reviewByCommand, invoked.Agent())})
	}
	return strings.NewReplacer(edits...).Replace(page)
}

func (s Skill) addSections(path string) error {
	sections := s.Addendum
	if s.Delegates {
		sections += InSessionsCommand(delegating)
	}
	if s.Instructions != "" {
		more, err := text.ReadFile(s.Instructions, maxInstructions)
		if err != nil {
			return exit.Usagef("check agent.instructions in slotkit.toml: %w", err)
		}
		sections += fmt.Sprintf("\n## This repository's instructions\n\n%s\n", more)
	}
	if sections == "" {
		return nil
	}
	page, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return state.WriteFile(path, append(page, sections...), 0o600)
}

// InSessionsCommand has a text of slotkit's own name the command that the session is to type.
func InSessionsCommand(page string) string {
	if invoked.Agent() != invoked.Binary {
		return page
	}
	page = regexp.MustCompile(`(?m)^ *If Mage cannot start.*\n`).ReplaceAllString(page, "")
	return regexp.MustCompile(`\bmage\b`).ReplaceAllString(page, invoked.Binary)
}

// CopyTree writes each file of a tree, as edit returns it, over what is in the folder to.
func CopyTree(to string, tree fs.FS, edit func(string) string) error {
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
		return os.WriteFile(filepath.Join(to, path), []byte(edit(string(content))), 0o600)
	})
}
