// Package result turns the pieces of a run into its profile, and tells the user how it went.
package result

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cubist/cube"
	"cubist/cube/cubex"
	"cubist/cube/output"
	"cubist/cube/pieces"
	"cubist/cube/text"
	"cubist/measure/relay"
	"cubist/measure/settings"
	"cubist/measure/tracing"
)

// Profile is the name of the result in an experiment directory.
const Profile = "profile.cubex"

// Exists reports whether a directory has its profile. It lists the directory, because NFS remembers for up to a minute
// that a name was not found.
func Exists(dir string) bool {
	entries, _ := os.ReadDir(dir) // it may not exist yet
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == Profile })
}

// Conclude follows the [End] of a collector's own piece. It writes the profile, and completes the trace, if the run is
// over: if every rank has ended, or one was killed and none still runs.
//
// Collectors need no lock for that. Of those that end together one goes on, and if it then finds more pieces, it writes
// the profile again.
func Conclude(s settings.Settings, own *pieces.Piece, messages io.Writer) error {
	var e *cube.Experiment
	var run pieces.Run
	for written := 0; ; {
		r, err := callRoll(s.Dir)
		if err != nil {
			return err
		}
		if len(r.pieces) == written {
			break
		}
		if !r.mayBeOver() {
			if !s.Supervised && slices.ContainsFunc(own.Processes, isFirstRank) && IsApart(s.Dir, own) {
				tellApart(messages, s, own.Processes[0].Host)
			}
			return nil
		}
		if written == 0 && !isFirstTo(s.Dir, fmt.Sprint(".merging-", len(r.pieces))) {
			return nil
		}
		if run, err = pieces.Read(s.Dir); err != nil {
			return err
		}
		if run.Has(pieces.Running) || run.Expects() || run.Members() == nil {
			return nil
		}
		e, written = run.Assemble(), len(r.pieces)
		if err := write(s, e, messages); err != nil {
			return err
		}
	}
	if e != nil && !s.Supervised && isFirstTo(s.Dir, ".reported") {
		summarize(messages, s, run, e)
	}
	return nil
}

func isFirstRank(p pieces.Process) bool { return p.MPI && p.Rank == 0 }

// isFirstTo is false for all collectors but one, unless the file system fails.
func isFirstTo(dir, deed string) bool {
	return !os.IsExist(os.Mkdir(filepath.Join(dir, pieces.Folder, deed), 0o777))
}

func write(s settings.Settings, e *cube.Experiment, messages io.Writer) error {
	if err := output.Replace(filepath.Join(s.Dir, Profile), func(w io.Writer) error { return cubex.Write(w, e) }); err != nil {
		return fmt.Errorf("%w; the pieces in %s still open", err, s.Shown)
	}
	if s.TraceLimit > 0 {
		if err := tracing.Assemble(s.Dir); err != nil {
			tell(messages, "the trace could not be completed: "+err.Error())
		}
	}
	return nil
}

// Report is for `cubist run` once its program has ended. If nothing is left running here, it does not wait for ever for
// another node: it writes the profile without that one's end.
func Report(s settings.Settings, over bool, messages io.Writer) {
	const patience, step = 3 * time.Second, 20 * time.Millisecond
	r, _ := callRoll(s.Dir) // reading the pieces reports a fault
	for start := time.Now(); slices.ContainsFunc(r.open(), isRemote) && time.Since(start) < patience; r, _ = callRoll(s.Dir) {
		time.Sleep(step)
	}
	run, err := pieces.Read(s.Dir)
	if err != nil {
		tell(messages, err.Error())
		return
	}
	members := run.Members()
	if members == nil {
		tell(messages, "nothing was measured")
		return
	}
	// A launcher whose ranks are all elsewhere is the only member.
	if first := members[0]; !slices.ContainsFunc(r.pieces, isRemote) &&
		(first.MPI && run.Expects() || s.Server != "" && s.Launches && first.Idle && first.Ranks == 0) {
		if tellApart(messages, s, first.Host); s.Server != "" {
			return
		}
	}
	e := run.Assemble()
	if over && len(r.open()) > 0 {
		if err := write(s, e, messages); err != nil {
			tell(messages, err.Error())
		}
	}
	summarize(messages, s, run, e)
}

// tellApart explains a directory that has only its own node's part of the run.
func tellApart(w io.Writer, s settings.Settings, host string) {
	dir := text.ShellPath(s.Shown)
	lines := []string{fmt.Sprintf("%s has only what ran on %s; nodes that do not share it have their own.", dir, host)}
	if s.Server != "" {
		lines = append(lines, "The whole run is at "+WatchLink(s))
	} else {
		lines = append(lines, fmt.Sprintf("Copy their %s folders into one to see the whole run, or use --server next time.", pieces.Folder))
	}
	if s.TraceLimit > 0 {
		lines = append(lines, "A trace needs a directory that all nodes share.")
	}
	tell(w, lines...)
}

// WatchLink returns where the run is on its server.
func WatchLink(s settings.Settings) string {
	return relay.Target{Origin: s.Server, Run: s.Run}.WatchLink()
}
