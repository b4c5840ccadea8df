package result

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/advice"
	"cubist/cube/names"
	"cubist/cube/pieces"
	"cubist/cube/remap"
	"cubist/cube/report"
	"cubist/cube/text"
	"cubist/measure/settings"
	"cubist/measure/tracing"
)

// summarize says in a few lines what was measured, where the time went, and how to see the rest. It takes the run both
// as it was read and as it was assembled.
func summarize(w io.Writer, s settings.Settings, run pieces.Run, e *cube.Experiment) {
	seconds := pieces.Longest(run.Members())
	lines := []string{fmt.Sprintf("measured %s for %s", report.Size(e), text.Readable(seconds, "sec"))}
	if reason := e.Attrs.Get(pieces.IncompleteKey); reason != "" {
		lines = append(lines, "The profile is incomplete: "+reason+". Its metric “Where it stopped” shows where they were.")
	}
	if remapped, err := remap.Apply(e); err == nil {
		lines = slices.Concat(lines, shares(remapped), worstLosses(remapped, s.Shown))
	}
	if s.TraceLimit > 0 {
		lines = append(lines, tracing.Summary(s.Dir)...)
	}
	lines = append(append(lines, run.Warnings()...), "To see it: cubist serve "+text.ShellPath(s.Shown))
	tell(w, lines...)
}

func tell(w io.Writer, lines ...string) {
	for i := range lines {
		lines[i] = text.Terminal(lines[i])
	}
	fmt.Fprintf(w, "cubist: %s\n", strings.Join(lines, "\n        "))
}

func worstLosses(e *cube.Experiment, dir string) []string {
	diagnosis, err := advice.Of(e)
	if err != nil {
		return nil // it has no time to lose
	}
	if len(diagnosis.Findings) == 0 {
		return diagnosis.Lines()
	}
	return append(diagnosis.Lines(), "For what to try: cubist advise "+text.ShellPath(dir))
}

func shares(e *cube.Experiment) []string {
	whole := func(name string) cube.Selection { return e.Select(e.Metrics.Whole(e.Metrics.Find(name))) }
	byCall, err := e.ByCall(whole("time"))
	if err != nil || e.Calls.Len() < 2 {
		return []string{"It made no MPI or OpenMP calls. Add --sample, or build it with cubist cc, to see its functions."}
	}
	total := byCall.Total(e.Calls.Everything()).At(0)
	var parts []string
	for _, name := range []string{"comp", "mpi", "omp_time", "omp_idle_threads"} {
		if id := e.Metrics.Find(name); id != cube.None {
			if part, err := whole(name).Total(); err == nil && part.At(0) >= total/1000 {
				parts = append(parts, fmt.Sprintf("%s %s", text.Percent(100*part.At(0)/total), e.Metrics.List[id].Title))
			}
		}
	}
	own := byCall.Numbers()[:e.Calls.Len()]
	hottest := slices.Index(own, slices.Max(own))
	name := names.Short(e.Regions[e.Calls.Region[hottest]].Name)
	return []string{fmt.Sprintf("%s; %s in %s", strings.Join(parts, ", "), text.Percent(100*own[hottest]/total), name)}
}
