package codex

import (
	"strings"
	"testing"

	"github.com/slotkit/slotkit/internal/testrig"
)

func TestADelegateGetsNoneOfTheUsersGrants(t *testing.T) {
	for command, want := range map[string]string{
		"codex --yolo -m big -s danger-full-access -p cheap":    "codex -m big -p cheap",
		"codex --add-dir=/ -sworkspace-write -a never --search": "codex",
		"sudo -s codex --approve-for-me -c a=b":                 "sudo -s codex -c a=b",
	} {
		testrig.Equal(t, strings.Join(client{command: strings.Fields(command)}.withoutGrants().command, " "), want)
	}
}
