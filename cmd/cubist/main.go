// Command cubist shows where MPI and OpenMP programs spend their time.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cubist/cube/text"
)

const (
	exitFailed = 1
	exitUsage  = 2
)

// commands holds the constructor of each subcommand. Each file adds its own.
var commands []func() *cobra.Command

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "cubist",
		Short: "See where MPI and OpenMP programs spend their time",
		Example: `  cubist serve                        # shows the bundled demo
  cubist run -- mpirun -n 4 ./app     # measures, into cubist-app/
  cubist serve cubist-app/            # shows that`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	for _, command := range commands {
		root.AddCommand(command())
	}
	return root
}

func main() {
	command, err := rootCommand().ExecuteContextC(context.Background())
	if err == nil {
		return
	}
	for line := range strings.Lines("cubist: " + err.Error()) {
		fmt.Fprintln(os.Stderr, text.Terminal(strings.Trim(line, "\t\n")))
	}
	if _, ok := errors.AsType[failure](err); ok {
		os.Exit(exitFailed)
	}
	fmt.Fprintf(os.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
	os.Exit(exitUsage)
}

// A failure is an error in the work, as opposed to one in the command line.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// work makes a command's RunE, whose errors are failures.
func work(run func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := run(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

// paths demands a number of path arguments, or at least that many if more may follow.
func paths(count int, more bool) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < count || len(args) > count && !more {
			return fmt.Errorf("got %s; the usage is %s", text.Count(len(args), "path", "paths"), cmd.UseLine())
		}
		return nil
	}
}

// A choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	allowed []string
}

func choiceFlag(cmd *cobra.Command, value *string, name string, allowed []string, usage string) {
	*value = allowed[0]
	cmd.Flags().Var(choice{value, allowed}, name, usage)
	complete := cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.allowed, "|") }

func (c choice) Set(value string) error {
	if !slices.Contains(c.allowed, value) {
		return fmt.Errorf("choose one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = value
	return nil
}
