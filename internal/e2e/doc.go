// Package e2e tests slotkit with real Claude Code, Codex, Gitea and Chromium. `mage e2e` runs it.
package e2e
