// Package compile adds instrumentation to a compiler's command line.
package compile

import (
	"context"
	"embed"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"cubist/measure/probe"
)

// The kit holds the headers for user regions, and the source of the object that is linked in.
//
//go:embed kit
var kit embed.FS

// Options say what to instrument.
type Options struct {
	NoFunctions bool // only the regions that the source marks
}

// Run replaces this process with a compiler that instruments. It returns only if that cannot be started.
func Run(ctx context.Context, command []string, o Options, messages io.Writer) error {
	path, err := exec.LookPath(command[0])
	if err != nil {
		return err
	}
	added, err := additions(ctx, command, o, messages)
	if err != nil {
		return err
	}
	// They go last, where they override the user's flags and stay behind a launcher's compiler.
	end := slices.Index(command, "--")
	if end < 0 {
		end = len(command)
	}
	command = slices.Concat(command[:end], added, command[end:])
	return fmt.Errorf("%s: %w", path, syscall.Exec(path, command, os.Environ()))
}

func additions(ctx context.Context, command []string, o Options, messages io.Writer) ([]string, error) {
	driver, args := splitDriver(command)
	j := readJob(expand(args))
	if !j.hasInput {
		return nil, nil
	}
	sources, _ := fs.Sub(kit, "kit")
	hooks, err := probe.Cached(ctx, sources, "hooks.o", func(ctx context.Context, dir, name string) error {
		return probe.Compile(ctx, dir, "-O2", "-fPIC", "-fno-ident", "-mgeneral-regs-only", "-c", "hooks.c", "-o", name)
	})
	if err != nil {
		return nil, err
	}
	var added []string
	if j.hasSource {
		// As system headers they raise no warnings and stay out of most dependency files.
		added = []string{"-isystem", filepath.Join(filepath.Dir(hooks), "include")}
	}
	c := identify(ctx, driver)
	if j.otherTarget || c.otherTarget {
		fmt.Fprintln(messages, "cubist: only code for Linux on x86-64 can be measured, so this is not instrumented")
		return added, nil
	}
	if j.hasSource {
		added = append(added, "-DSCOREP_USER_ENABLE")
	}
	switch {
	case j.preprocesses:
	case c.family != nil:
		added = append(added, c.flags(j, o)...)
	case j.hasSource && !o.NoFunctions:
		fmt.Fprintf(messages, "cubist: %s is not gcc or clang, so no function is instrumented\n", command[0])
	}
	if j.links() {
		// A bare path would be taken for source after -x.
		added = append(added, "-Xlinker", hooks)
	}
	return added, nil
}
