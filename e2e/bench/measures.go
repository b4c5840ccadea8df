package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cubist/cube/synth"
)

// A measure is a row of the table. In its command lines A is the profile, B a copy of it, OUT a file to write, and LEAF
// the region of the last call path.
type measure struct {
	name   string
	cubist string // its arguments, or "serve" and what to append to the link
	peer   []string
}

const totalsByCubeLib = "cube_dump -c roots -z incl -t aggr -m"

var measures = []measure{
	{"first page, stored", "serve &view=stored", []string{totalsByCubeLib + " all A"}},
	{"first page, remapped", "serve", []string{"cube_remap2 -o OUT A", totalsByCubeLib + " mpi OUT"}},
	{"advise", "advise A", nil},
	{"dump", "dump A --by path --metric time", []string{"cube_dump -m time -c all -z incl -t aggr A"}},
	{"diff", "diff A B -o OUT", []string{"cube_diff -o OUT A B"}},
	{"mean", "mean A B -o OUT", []string{"cube_mean -o OUT A B"}},
	{"merge", "merge A B -o OUT", []string{"cube_merge -o OUT A B"}},
	{"cut", "cut A --prune LEAF -o OUT", []string{"cube_cut -p LEAF -o OUT A"}},
	{"remap", "remap A -o OUT", []string{"cube_remap2 -o OUT A"}},
}

func (m measure) writes() bool { return strings.Contains(m.cubist, "OUT") }

// A bench runs measures on one profile at a time.
type bench struct {
	*options
	binary             string
	profile, twin, out string
	leaf               string
}

func (b *bench) shape(ctx context.Context, shape synth.Shape, wanted []measure, scratch string) error {
	dir := cmp.Or(b.dir, scratch)
	b.profile, b.twin = shapePath(dir, shape), filepath.Join(scratch, "twin.cubex")
	if _, err := os.Stat(b.profile); errors.Is(err, fs.ErrNotExist) {
		if err := generate(dir, []synth.Shape{shape}); err != nil {
			return err
		}
	}
	e := shape.Experiment()
	b.leaf = e.Regions[e.Calls.Region[e.Calls.Len()-1]].Name
	defer os.Remove(b.twin)
	if b.dir == "" {
		defer os.Remove(b.profile)
	}
	// Naming one file twice would halve what comes from memory.
	if slices.ContainsFunc(wanted, measure.writes) {
		if err := b.command("cp A B").only(ctx); err != nil {
			return err
		}
	}
	for _, m := range wanted {
		r, err := b.row(ctx, m)
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		r.print(shape.Name, m.name)
	}
	return nil
}

func (b *bench) row(ctx context.Context, m measure) (r row, err error) {
	// The yardstick goes first, and so brings the file into the page cache.
	r.yardstickName = "read"
	yardstick := readAll(b.profile)
	if m.writes() {
		r.yardstickName, yardstick = "cp", b.command("cp A OUT")
	}
	if r.yardstick, err = b.best(ctx, yardstick); err != nil {
		return r, err
	}
	cubist := b.command("cubist " + m.cubist)
	if query, ok := strings.CutPrefix(m.cubist, "serve"); ok {
		cubist = firstPage(b.binary, b.profile, strings.TrimSpace(query))
	}
	if r.cubist, err = b.best(ctx, cubist); err != nil || b.peerLimit == 0 {
		return r, err
	}
	switch r.peer, err = b.best(ctx, b.limited(m.peer)); {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		r.peer.time, r.peerStopped = b.peerLimit, true
	case err != nil:
		fmt.Fprintln(os.Stderr, "bench:", err)
		r.peerFailed = true
	}
	return r, nil
}

func (b *bench) command(line string) job {
	meaning := map[string]string{"cubist": b.binary, "A": b.profile, "B": b.twin, "OUT": b.out, "LEAF": b.leaf}
	words := strings.Fields(line)
	for i, word := range words {
		words[i] = cmp.Or(meaning[word], word)
	}
	return command(words[0], words[1:]...)
}

// limited runs CubeLib's commands one after the other, as long as they are allowed to take.
func (b *bench) limited(lines []string) job {
	return func(ctx context.Context) (total cost, err error) {
		ctx, cancel := context.WithTimeout(ctx, b.peerLimit)
		defer cancel()
		for _, line := range lines {
			c, err := b.command(line)(ctx)
			if total = (cost{total.time + c.time, total.cpu + c.cpu, max(total.memory, c.memory)}); err != nil {
				return total, cmp.Or(ctx.Err(), err)
			}
		}
		return total, nil
	}
}

// best returns the shortest time of several runs, and the most memory. One run is enough for a slow job.
func (b *bench) best(ctx context.Context, run job) (best cost, err error) {
	const slow = 10 * time.Second
	for i := 0; i < b.runs && best.time < slow && err == nil; i++ {
		var c cost
		c, err = run(ctx)
		if c.memory = max(c.memory, best.memory); i == 0 || c.time < best.time {
			best = c
		}
		best.memory = c.memory
		_ = os.Remove(b.out) // only some jobs write it
	}
	return best, err
}
