package doctor

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/slotkit/slotkit/internal/cli/adopt/detect"
	"github.com/slotkit/slotkit/internal/config"
)

// allow suggests the rules that init would write, where the lack of any means a dialog for each test run. They are
// Claude Code's.
func (e exam) allow(context.Context) {
	agent := e.Config.Agent
	if agent.Kind != config.Claude || len(agent.Allow) > 0 || agent.Sandbox || agent.PermissionMode == "bypassPermissions" {
		return
	}
	var toolchains, rules []string
	for _, allowance := range detect.Allowances(e.Repo.Root) {
		toolchains = append(toolchains, allowance.Toolchain)
		for _, rule := range allowance.Rules() {
			rules = append(rules, strconv.Quote(rule))
		}
	}
	if len(rules) == 0 {
		return
	}
	e.warn("allow", "agent.allow is empty, so sessions must ask to run the everyday commands of "+strings.Join(toolchains, ", "),
		fmt.Sprintf("add this under [agent] in %s: allow = [%s]", config.File, strings.Join(rules, ", ")))
}
