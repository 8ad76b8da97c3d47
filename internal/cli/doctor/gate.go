package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/slotkit/slotkit/gate"
	"github.com/slotkit/slotkit/internal/config"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/text"
)

// gate looks for the programs that the gate and worktree.setup call. It runs none of them.
func (e exam) gate(ctx context.Context) {
	def, err := gate.Define(ctx, e.Workspace, "")
	if e.failed("gate", err) {
		return
	}
	if len(def.Commands()) == 0 {
		e.warn("gate", "it has no steps, so cards land unchecked", "add a [[gate.step]] to "+config.File+", or run `"+invoked.Name()+" init`")
	}
	e.gateSteps(ctx, def)
	e.environment(ctx, def.Steps)
	allFound := true
	for _, step := range append(def.Steps, gate.Step{Name: "worktree.setup", Run: e.Config.Worktree.Setup}) {
		for _, program := range programsIn(step.Run) {
			if step.NotRun != "" || e.hasProgram(ctx, step, program) {
				continue
			}
			report := e.fail
			// An earlier command may build it or put it on PATH, and a job's step may not be shell at all.
			if strings.Contains(program, "/") || strings.Contains(step.Run, "PATH=") || e.Config.Gate.Workflow != "" {
				report = e.warn
			}
			report("gate", fmt.Sprintf("%q runs %s, which was not found", step.Name, program), "install it, or change that command")
			allFound = false
		}
	}
	if allFound && len(def.Commands()) > 0 {
		e.ok("gate", "%s, whose programs are all here", text.Count(len(def.Commands()), "step"))
	}
}

// hasProgram asks the shell whether the program exists, so that builtins count too.
func (e exam) hasProgram(ctx context.Context, step gate.Step, program string) bool {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", `command -v "$1"`, "sh", program)
	cmd.Dir, cmd.Env = filepath.Join(e.Repo.Root, step.Dir), os.Environ()
	if _, err := os.Stat(cmd.Dir); err != nil {
		cmd.Dir = e.Repo.Root
	}
	for name, value := range step.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	return cmd.Run() == nil
}

// programsIn lists the programs that a script calls unconditionally.
func programsIn(script string) (programs []string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	var functions []string
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			functions = append(functions, node.Name.Value)
			return false
		case *syntax.IfClause, *syntax.CaseClause:
			return false
		case *syntax.BinaryCmd:
			return node.Op != syntax.OrStmt
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				if name := node.Args[0].Lit(); name != "" && !slices.Contains(programs, name) && !slices.Contains(functions, name) {
					programs = append(programs, name)
				}
			}
		}
		return true
	})
	return programs
}
