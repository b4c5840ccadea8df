package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/synth"
)

const modelledCalls = 10_000

// timeModels writes the runs that a folder lacks, and times models in one and in two parameters over 25 runs each.
func (b *bench) timeModels(ctx context.Context, dir string) error {
	fmt.Println("| Parameters | `model` | `--format json` | `--over max` | First page | Another size | Another call path |")
	fmt.Println("| --- |" + strings.Repeat(" --: |", 6))
	for _, study := range []string{"one", "two"} {
		folder := filepath.Join(dir, study)
		runs, err := writeStudy(folder, study == "two")
		if err != nil {
			return err
		}
		fmt.Printf("| %s |", study)
		for _, flags := range [][]string{{"model"}, {"model", "--format", "json"}, {"model", "--over", "max"}} {
			fmt.Printf(" %s |", b.options.best(func() error { return command(b.binary, append(flags, runs...)...).only(ctx) }))
		}
		if err := b.timeScalingPage(ctx, folder); err != nil {
			return err
		}
		fmt.Println()
	}
	return nil
}

func (b *bench) timeScalingPage(ctx context.Context, folder string) error {
	server := exec.CommandContext(ctx, b.binary, "serve", folder, "--listen", "127.0.0.1:0")
	server.Env = append(os.Environ(), "XDG_DATA_HOME="+filepath.Join(filepath.Dir(b.binary), filepath.Base(folder)))
	awaitLink, kill, err := startServer(server)
	if err != nil {
		return err
	}
	defer kill()
	home, token, _ := strings.Cut(awaitLink(), "?")
	ids, err := experimentIDs(ctx, home+"api/experiments?"+token)
	if err != nil {
		return err
	}
	// The server remembers what it has read and fitted, so each first page has its runs in another order.
	try := 0
	for _, change := range []func() string{
		func() string { ids = append(ids[1:], ids[0]); return "" },
		func() string { return fmt.Sprint("&at=", 1000+try) },
		func() string { return fmt.Sprint("&at=", 1000+2*b.runs, "&call=", try) },
	} {
		fmt.Printf(" %s |", b.options.best(func() error {
			try++
			view := change()
			return fetchNumbers(ctx, home+"scaling?"+token+"&run="+strings.Join(ids, "&run=")+view)
		}))
	}
	return nil
}

// writeStudy returns runs on 16 to 256 ranks, with five problem sizes or else five repetitions.
func writeStudy(folder string, sized bool) (runs []string, err error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return nil, err
	}
	for ranks := 16; ranks <= 256; ranks *= 2 {
		for i := range 5 {
			size := 10
			if sized {
				size <<= i
			}
			path := filepath.Join(folder, fmt.Sprintf("app.p%d.size%d.r%d.cubex", ranks, size, i))
			if runs = append(runs, path); !isFile(path) {
				if err := writeProfile(path, lawfulRun(ranks, size, i)); err != nil {
					return nil, err
				}
			}
		}
	}
	return runs, nil
}

func isFile(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// lawfulRun has call paths that follow one of a few laws each, with 2% noise from run to run and from rank to rank.
func lawfulRun(ranks, size, repetition int) *cube.Experiment {
	tree, p, n := synth.Shape{Calls: modelledCalls, Ranks: 1, Threads: 1}.Experiment(), float64(ranks), float64(size)
	e := cubetest.New("main", ranks, 1)
	e.Regions, e.Calls = tree.Regions, tree.Calls
	laws := []float64{1, 30 * n / p, n * n / p, math.Log2(p) / 4, math.Sqrt(p) * n / 500, p / 200}
	weights, noise := rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(uint64(ranks*size), uint64(repetition)))
	var cells []float64
	for call := range modelledCalls {
		seconds := 1e-4 * math.Exp(2*weights.NormFloat64()) * (0.1 + laws[call%len(laws)]) * (1 + 0.02*noise.NormFloat64())
		for range ranks {
			cells = append(cells, seconds*(1+0.02*noise.NormFloat64()))
		}
	}
	cubetest.AddMetric(e, "", "time", cells...)
	return e
}
