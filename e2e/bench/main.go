// Command bench times cubist on large generated profiles, beside a plain read or copy of the same file, and beside
// CubeLib if its commands are on PATH. It prints a Markdown table.
package main

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"cubist/cube/synth"
)

type options struct {
	dir       string
	only      regexp.Regexp
	runs      int
	peerLimit time.Duration
}

func main() {
	var o options
	flag.StringVar(&o.dir, "dir", "", "keep the profiles in this `folder`, and reuse those that are there")
	flag.TextVar(&o.only, "run", regexp.MustCompile(""), "measure the rows that match `regexp`, as in 'wide diff'")
	flag.IntVar(&o.runs, "runs", 3, "take the best of this many runs")
	flag.DurationVar(&o.peerLimit, "cubelib", 3*time.Minute, "stop CubeLib after this long; 0 leaves it out")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: bench [flags]\n       bench generate DIR\n       bench huge DIR\n       bench library DIR\n       bench [flags] traces DIR\n"+
			"       bench [flags] models DIR\n       bench [flags] analyze DIR\n       bench [flags] nodes RANKS")
		flag.PrintDefaults()
	}
	flag.Parse()
	var err error
	switch {
	case flag.NArg() == 0 && o.runs > 0:
		err = o.withBinary(o.timeProfiles)
	case flag.NArg() == 2 && flag.Arg(0) == "generate":
		err = generate(flag.Arg(1), synth.Shapes)
	case flag.NArg() == 2 && flag.Arg(0) == "huge":
		err = generate(flag.Arg(1), []synth.Shape{huge})
	case flag.NArg() == 2 && flag.Arg(0) == "library":
		err = o.openInTurn(context.Background(), flag.Arg(1))
	case flag.NArg() == 2 && flag.Arg(0) == "traces" && o.runs > 0:
		err = o.timeDecoding(flag.Arg(1))
	case flag.NArg() == 2 && flag.Arg(0) == "models" && o.runs > 0:
		err = o.withBinary(func(ctx context.Context, b *bench) error { return b.timeModels(ctx, flag.Arg(1)) })
	case flag.NArg() == 2 && flag.Arg(0) == "analyze" && o.runs > 0:
		err = o.withBinary(func(ctx context.Context, b *bench) error { return b.timeAnalysis(ctx, flag.Arg(1)) })
	case flag.NArg() == 2 && flag.Arg(0) == "nodes":
		err = o.withBinary(func(ctx context.Context, b *bench) error { return b.simulate(ctx, flag.Arg(1)) })
	case flag.NArg() == 2 && flag.Arg(0) == "conclude": // a step of the last
		err = conclude(flag.Arg(1))
	default:
		flag.Usage()
		os.Exit(2)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// withBinary builds cubist in a scratch folder, for as long as work takes.
func (o *options) withBinary(work func(context.Context, *bench) error) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := os.MkdirAll(cmp.Or(o.dir, "."), 0o777); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(o.dir, "cubist-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	if scratch, err = filepath.Abs(scratch); err != nil {
		return err
	}
	if _, err := exec.LookPath("cube_dump"); err != nil {
		o.peerLimit = 0
	}
	b := &bench{options: o, binary: filepath.Join(scratch, "cubist"), out: filepath.Join(scratch, "out.cubex")}
	if err := command("go", "build", "-o", b.binary, "cubist/cmd/cubist").only(ctx); err != nil {
		return err
	}
	return work(ctx, b)
}

func (o *options) timeProfiles(ctx context.Context, b *bench) error {
	printHeader()
	for _, shape := range synth.Shapes {
		wanted := slices.DeleteFunc(slices.Clone(measures), func(m measure) bool {
			return !o.only.MatchString(shape.Name + " " + m.name)
		})
		if len(wanted) == 0 {
			continue
		}
		if err := b.shape(ctx, shape, wanted, filepath.Dir(b.binary)); err != nil {
			return fmt.Errorf("%s: %w", shape.Name, err)
		}
	}
	return nil
}
