package demo

import (
	"fmt"
	"strings"
)

// files returns the files of the scratch repository's first commit.
func files(binary string) map[string]string {
	return map[string]string{
		"README.md":  "# A small shop\n",
		".gitignore": ".slots/\n",
		"slotkit.toml": fmt.Sprintf(`[agent]
command = [%q, "stand-in"]
delegate = false # the demo starts no real agent

[worktree]
dir = ".slots"

[plan]
approval = "off" # nobody is there to approve one

[[gate.step]]
name = "prices"
run = "! grep -n 'free' -- *.txt"
`, binary),
	}
}

// cards returns the arguments of each `card add`. The second card is blocked by the first, and the third fails the gate
// once.
func cards() [][]string {
	does := func(lines ...string) string { return "```stand-in\n" + strings.Join(lines, "\n") + "\n```" }
	return [][]string{
		{"List the teas", "--label", "area:menu", "--body", does("run echo 'green 3' > teas.txt")},
		{"Offer a tea of the day", "--blocked-by", "1", "--body", does("run head -1 teas.txt > today.txt")},
		{"List the cakes", "--label", "area:menu", "--body", does("run echo 'lemon free' > cakes.txt", "fix echo 'lemon 4' > cakes.txt")},
		{"Post the opening hours", "--priority", "1", "--body", does("run echo '9 to 5' > hours.txt")},
	}
}
