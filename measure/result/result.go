// Package result turns the pieces of a run into its profile, and tells the user how it went.
package result

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"cubist/cube"
	"cubist/cube/cubex"
	"cubist/cube/output"
	"cubist/cube/pieces"
	"cubist/measure/settings"
	"cubist/measure/tracing"
)

// Profile is the name of the result in an experiment directory.
const Profile = "profile.cubex"

// Conclude writes the profile, and completes the trace, if the run is over: if every rank has ended, or one was killed and none still runs.
// Collectors need no lock for that. One that finds the pieces changed behind it writes the profile again.
func Conclude(s settings.Settings, summarize bool, messages io.Writer) error {
	var e *cube.Experiment
	var run pieces.Run
	for {
		before := run
		var err error
		if run, err = pieces.Read(s.Dir); err != nil {
			return err
		}
		if slices.EqualFunc(before, run, func(a, b *pieces.Piece) bool { return a.Time.Equal(b.Time) }) {
			break
		}
		if run.Has(pieces.Running) || run.MissingRanks() > 0 && !run.Has(pieces.Killed) || run.Members() == nil {
			return nil
		}
		e = run.Assemble()
		write := func(w io.Writer) error { return cubex.Write(w, e) }
		if err := output.Replace(filepath.Join(s.Dir, Profile), write); err != nil {
			return fmt.Errorf("%w; the pieces in %s still open", err, s.Shown)
		}
		if s.TraceLimit > 0 {
			if err := tracing.Assemble(s.Dir); err != nil {
				fmt.Fprintln(messages, "cubist: the trace could not be completed:", err)
			}
		}
	}
	// Of several collectors that end together, one speaks.
	if e != nil && summarize && os.Mkdir(filepath.Join(s.Dir, pieces.Folder, ".reported"), 0o777) == nil {
		Summarize(messages, s, run, e)
	}
	return nil
}
