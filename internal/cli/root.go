// Package cli holds slotkit's flags and printing. Each command parses its flags and calls one function elsewhere.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/slotkit/slotkit/internal/exit"
	"github.com/slotkit/slotkit/internal/invoked"
	"github.com/slotkit/slotkit/internal/logging"
	"github.com/slotkit/slotkit/internal/text"
	"github.com/slotkit/slotkit/internal/workspace"
)

// app is what every command shares. Results go to out, progress to log.
type app struct {
	in  *os.File
	out io.Writer
	log io.Writer

	source fs.FS // slotkit's own
}

// Main runs one command and returns its exit code.
func Main(args []string, in *os.File, out, log io.Writer, source fs.FS) int {
	logging.Off()
	a := &app{in, out, log, source}
	root := a.root()
	root.SetArgs(restoreArgs(args))
	err := root.Execute()
	if err != nil && !errors.Is(err, errReported) {
		fmt.Fprintln(log, "slotkit:", text.Safe(err.Error()))
	}
	return exit.Code(err)
}

// errReported fails a command whose output has already said why.
var errReported = errors.New("reported")

func (a *app) root() *cobra.Command {
	root := group("slotkit", "Turn ready cards into merged pull requests, one fresh agent session each")
	root.Long = root.Short + ".\n\nEach command is also a Mage target, in a repository that init has set up."
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: invoked.Name()}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(a.out)
	root.SetErr(a.log)
	root.SetFlagErrorFunc(flagError)
	root.PersistentPreRunE = refuseInSandbox
	a.addVersion(root)
	root.AddCommand(
		a.answer(),
		a.ask(),
		a.asks(),
		a.card(),
		a.changelog(),
		a.extend(),
		a.slot(), a.endSession(), a.pr(), a.land(), a.plan(), a.planCheck(), a.hook(), a.demo(), a.standIn(),
		a.delegate(),
		a.doctor(),
		a.gate(),
		a.inbox(),
		a.initCmd(),
		a.pause(), a.resume(),
		a.report(),
		a.status(),
		a.statusline(),
		a.tell(),
		a.up(),
	)
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.Short, completion.Args = "Print a shell's completion script for the slotkit command", noSubcommand
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, args []string) error {
		cmd, rest, _ := root.Find(args)
		return noSubcommand(cmd, rest)
	}
	return root
}

// flagError words a value of the wrong type without Go's names for it.
func flagError(cmd *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		wanted := map[string]string{"int": "a whole number", "float64": "a number", "bool": "true or false", "duration": "a length of time, like 90s or 1h30m"}
		if kind, known := wanted[bad.GetFlag().Value.Type()]; known {
			err = fmt.Errorf("--%s takes %s, not %q", bad.GetFlag().Name, kind, bad.GetValue())
		}
	}
	return usageError(cmd, err)
}

// group is a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: noSubcommand, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(commands...)
	return cmd
}

// noSubcommand is the Args of a command with subcommands: a word that is left over is a mistyped one.
func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	return usageError(cmd, fmt.Errorf("unknown command %q%s", args[0], text.DidYouMean(args[0], names)))
}

// takes is the Args of a command with between least and most arguments.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return usageError(cmd, fmt.Errorf("an argument is missing from `%s`", cmd.Use))
		case len(args) > most:
			return usageError(cmd, fmt.Errorf("unexpected argument %q; put quotes around text with spaces", args[most]))
		}
		return nil
	}
}

// takesTextUnless is the Args of a command whose text is its words, unless a flag names a file for it.
func takesTextUnless(file *string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if *file != "" {
			return takes(0, 0)(cmd, args)
		}
		return takes(1, math.MaxInt)(cmd, args)
	}
}

func usageError(cmd *cobra.Command, err error) error {
	return exit.Usagef("%w: see `%s --help`", err, cmd.CommandPath())
}

// subcommandOf returns the words that name a command after the program's name, such as "card add".
func subcommandOf(cmd *cobra.Command) string {
	return strings.TrimSpace(strings.TrimPrefix(cmd.CommandPath(), cmd.Root().DisplayName()))
}

// examples makes a command's Example from command lines that lack the program's name.
func examples(lines ...string) string {
	prefix := "  " + invoked.Name() + " "
	return prefix + strings.Join(lines, "\n"+prefix)
}

// interruptible makes a RunE whose context ends on SIGINT, SIGTERM or SIGHUP.
func interruptible(run func(ctx context.Context, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		return run(ctx, args)
	}
}

// inWorkspace makes the RunE of a command that works on the current repository.
func inWorkspace(run func(ctx context.Context, ws *workspace.Workspace, args []string) error) func(*cobra.Command, []string) error {
	return interruptible(func(ctx context.Context, args []string) error {
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		ws, err := workspace.Open(ctx, dir)
		if err != nil {
			return err
		}
		logging.To(ws.State)
		return run(ctx, ws, args)
	})
}
