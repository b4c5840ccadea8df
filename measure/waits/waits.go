// Package waits finds who waited for whom in a trace, what caused it, and where the critical path runs.
//
// The processes of the trace are dealt out to partitions, which may be goroutines or the processes of an MPI job. All
// take the same steps, and talk only in the rounds of a [mesh.Link]:
//
//  1. Scan each location once, and keep its calls that communicate and the profile between them.
//  2. Match messages, collective operations and epochs. Each may offer a call a reason why it waited.
//  3. If a message ran backward, work out better clocks and start again.
//  4. Settle on one wait for each call, and find the interval before it on both sides.
//  5. Charge each wait to the work in its cause's interval, and follow the waits back along the critical path.
//  6. Send the results to the first partition.
package waits

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"cubist/cube/text"
	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
	"cubist/measure/waits/mesh"
)

// Options change how a trace is analysed. The zero value is a good choice.
type Options struct {
	Partitions     int            // on this machine, each of which takes a core; 0 for all that the process may use
	RecordedClocks bool           // leaves timestamps uncorrected even if messages run backward
	Progress       func(Progress) // is called from one goroutine at a time
}

// Analyze replays a trace on this machine.
func Analyze(ctx context.Context, trace *otf2.Trace, options Options) (report *Report, err error) {
	partitions := max(1, min(cmp.Or(options.Partitions, runtime.GOMAXPROCS(0)), len(trace.Processes)))
	err = mesh.Run(ctx, partitions, func(ctx context.Context, link mesh.Link) error {
		own, err := AnalyzeOn(ctx, link, trace, options)
		if link.Self() == 0 {
			report = own
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return report, nil
}

// AnalyzeOn replays one partition of a trace. The first returns the report, and the others nil.
func AnalyzeOn(ctx context.Context, link mesh.Link, trace *otf2.Trace, options Options) (*Report, error) {
	if len(trace.Locations) == 0 {
		return nil, errors.New(trace.Anchor + " has no locations")
	}
	peer := mesh.Join(link)
	var progress *meter
	if peer.Self == 0 && options.Progress != nil {
		progress = &meter{report: options.Progress, reading: "Reading events"}
	}
	p := newPartition(ctx, trace, peer, progress)
	total, err := p.replay()
	if err != nil {
		return nil, err
	}
	var remarks []string
	if total.reversals() > 0 {
		if remarks, err = p.restoreOrder(&total, options); err != nil {
			return nil, err
		}
	}
	progress.reach("Finding causes", 0.75)
	p.settle()
	p.findDelays()
	progress.reach("Following the critical path", 0.9)
	path := p.findCriticalPath()
	p.findImpact()
	report := p.gather(&total, path, remarks)
	if peer.Err != nil {
		return nil, peer.Err
	}
	if total[events] == 0 {
		return nil, cmp.Or(p.damage, errors.New(trace.Anchor+" has no events"))
	}
	return report, nil
}

// replay scans and matches.
func (p *partition) replay() (tally, error) {
	if err := p.scan(); err != nil {
		return tally{}, err
	}
	p.progress.reach("Matching messages", readingShare)
	if p.unifyCalls(); p.peer.Err != nil {
		return tally{}, p.peer.Err
	}
	p.matchMessages()
	p.holdMeetings()
	if len(p.trace.Windows) > 0 && p.graph == nil {
		p.judgeEpochs()
	}
	return p.total(), p.peer.Err
}

// restoreOrder corrects the clocks if they are to blame, and says what it did.
func (p *partition) restoreOrder(total *tally, options Options) (remarks []string, err error) {
	found := total.describeReversals(p.trace.Clock)
	switch {
	case options.RecordedClocks:
		return []string{found + ". The clocks were left as they are, so waits may be too long or too short."}, nil
	case total[switches] > 0 && p.trace.Properties["OTF2::MPI_COMMUNICATION_COMPLETE"] == "false":
		return []string{found + ". Some went unrecorded, so others are probably mismatched, and their waits wrong."}, nil
	}
	if *total, err = p.correctClocks(); err != nil {
		return nil, err
	}
	remarks = []string{fmt.Sprintf("%s. Timestamps were moved by up to %s to correct that.", found, p.largestShift())}
	if total.reversals() > 0 {
		remarks = append(remarks, "After that, "+total.describeReversals(p.trace.Clock)+"; they are probably mismatched.")
	}
	return remarks, nil
}

// correctClocks replays twice more: to learn the order of all events, and then with timestamps that keep to it.
func (p *partition) correctClocks() (tally, error) {
	restart := func(stage string) {
		p.free()
		*p = *newPartition(p.ctx, p.trace, p.peer, p.progress)
		p.progress.reread(stage)
	}
	restart("Correcting clocks")
	p.graph = clock.NewGraph(p.peer, len(p.processes), p.trace.Clock.Start)
	if _, err := p.replay(); err != nil {
		return tally{}, err
	}
	graph := p.graph
	restart("Reading corrected events")
	p.clocks = graph.Solve()
	return p.replay()
}

func (p *partition) largestShift() text.Quantity {
	shift := 0.0
	for _, c := range p.clocks {
		shift = max(shift, c.Largest())
	}
	return text.Readable(p.trace.Clock.Seconds(-p.peer.Least(-int64(shift))), seconds)
}
