package waits

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"cubist/measure/otf2"
)

// A model applies the definitions to a program one wait at a time, with no thought of speed.
type model struct {
	*program
	results
}

type modelPoint struct {
	partners   []*call
	completion otf2.Time
}

var modelDelays = map[string]string{
	"mpi_latesender": "latesender", "mpi_latereceiver": "latereceiver", "mpi_barrier_wait": "barrier",
	"mpi_wait_nxn": "n2n", "mpi_latebroadcast": "12n", "mpi_earlyreduce": "n21",
}

func isModelled(metric string) bool {
	return modelDelays[metric] != "" || strings.HasPrefix(metric, "delay_") || strings.HasPrefix(metric, "mpi_wait_") ||
		strings.HasSuffix(metric, "_completion") || slices.Contains([]string{"critical_path", "mpi_earlyscan", "mpi_finalize_wait"}, metric)
}

func (m model) add(metric string, c *call, value float64) {
	m.results[cell{metric, "main/" + c.name, c.rank}] += value
}

func runModel(p *program) results {
	m := model{p, results{}}
	m.findMessageWaits()
	for _, c := range p.collectives {
		m.findCollectiveWaits(c)
	}
	waiting := slices.DeleteFunc(slices.Concat(p.calls...), func(c *call) bool { return c.wait == 0 })
	slices.SortFunc(waiting, func(a, b *call) int { return cmp.Compare(b.enter+b.wait, a.enter+a.wait) })
	for _, c := range waiting {
		if m.add(c.metric, c, float64(c.wait)); modelDelays[c.metric] != "" {
			m.chargeDelay(c)
		}
	}
	m.followCriticalPath()
	return m.results
}

func (m model) findMessageWaits() {
	for _, t := range m.messages {
		if wait := t.send.enter - t.receive.enter; wait > t.receive.wait {
			t.receive.wait, t.receive.metric, t.receive.cause = wait, "mpi_latesender", t.send
		}
	}
	for _, t := range m.messages {
		c := t.complete
		if wait := t.post.enter - c.enter; wait > c.wait && t.post.enter < c.leave && c.metric != "mpi_latesender" {
			c.wait, c.metric, c.cause = wait, "mpi_latereceiver", t.post
		}
	}
	for _, c := range slices.Concat(m.calls...) {
		if c.wait > 0 {
			completion := max(0, c.leave-c.cause.leave)
			if c.metric == "mpi_latereceiver" {
				completion = min(0, c.leave-c.cause.leave)
			}
			c.points = append(c.points, modelPoint{[]*call{c.cause}, completion})
			c.cause.points = append(c.cause.points, modelPoint{[]*call{c}, max(0, c.cause.leave-c.leave)})
		}
	}
}

func (m model) findCollectiveWaits(all collective) {
	metrics := map[string][2]string{
		"MPI_Init": {"", "mpi_init_completion"}, "MPI_Finalize": {"mpi_finalize_wait"},
		"MPI_Barrier": {"mpi_barrier_wait", "mpi_barrier_completion"}, "MPI_Allreduce": {"mpi_wait_nxn", "mpi_nxn_completion"},
		"MPI_Bcast": {"mpi_latebroadcast"}, "MPI_Reduce": {"mpi_earlyreduce"},
	}[all.calls[0].name]
	var participants []*call
	for i, c := range all.calls {
		last := latest(all.needs(i))
		if wait := max(0, last.enter-c.enter); all.op == otf2.Scan {
			m.add("mpi_earlyscan", c, float64(wait))
		} else if wait > 0 && metrics[0] != "" {
			c.wait, c.metric, c.cause, participants = wait, metrics[0], last, append(participants, c)
		}
	}
	last := latest(all.needs(all.root))
	switch {
	case all.op == otf2.Barrier || all.op == otf2.Allreduce:
		participants = all.calls
	case len(participants) == 0:
		return
	default:
		participants = append(participants, last)
	}
	firstEnd := otf2.Time(math.MaxInt64)
	for _, c := range participants {
		if all.op != otf2.Bcast || c != last {
			firstEnd = min(firstEnd, c.leave)
		}
	}
	for _, c := range participants {
		point := modelPoint{participants, max(0, c.leave-max(firstEnd, last.enter))}
		if all.op == otf2.Bcast && c != last {
			point.partners = []*call{last}
		}
		if c.points = append(c.points, point); metrics[1] != "" {
			m.add(metrics[1], c, float64(point.completion))
		}
	}
}

// profile returns the time by path from the Enter of one call to that of another, and the calls strictly in between.
func (m model) profile(from, to *call) (times map[string]otf2.Time, inside []*call) {
	times = map[string]otf2.Time{"main": to.enter - from.enter}
	for _, c := range m.calls[from.rank] {
		if from.enter <= c.enter && c.enter < to.enter {
			times["main/"+c.name] += c.leave - c.enter
			if times["main"] -= c.leave - c.enter; c != from {
				times["main/"+c.name] -= c.wait
				inside = append(inside, c)
			}
		}
	}
	return times, inside
}

func (m model) interval(until *call, partner int) (map[string]otf2.Time, []*call) {
	var since *call
	var completion otf2.Time
	for _, c := range m.calls[until.rank][:slices.Index(m.calls[until.rank], until)] {
		for _, point := range c.points {
			isCommon := slices.ContainsFunc(point.partners, func(other *call) bool { return other.rank == partner })
			if isCommon && (since != c || point.completion < completion) {
				since, completion = c, point.completion
			}
		}
	}
	times, inside := m.profile(since, until)
	times["main/"+since.name] -= since.leave - since.enter - completion
	return times, inside
}

func (m model) chargeDelay(c *call) {
	own, _ := m.interval(c, c.cause.rank)
	theirs, inside := m.interval(c.cause, c.rank)
	var excess, waited float64
	for path := range theirs {
		theirs[path] = max(0, theirs[path]-max(0, own[path]))
		excess += float64(theirs[path])
	}
	for _, v := range inside {
		waited += float64(v.wait)
	}
	kind, isMessage := modelDelays[c.metric], strings.HasSuffix(c.metric, "er") && c.metric != "mpi_barrier_wait"
	if isMessage {
		m.add("mpi_wait_propagating_l"+kind[4:5], c, c.spread*float64(c.wait))
	}
	if excess+waited == 0 {
		m.results[cell{metric: "unexplained_" + kind}] += float64(c.wait)
		for kind, cost := range c.inherited {
			m.results[cell{metric: "unexplained_" + kind}] += cost
		}
		return
	}
	charge := func(kind, term string, factor float64) {
		for path, ticks := range theirs {
			m.results[cell{"delay_" + kind + term, path, c.cause.rank}] += factor * float64(ticks)
		}
		for _, v := range inside {
			v.inherited[kind] += factor * float64(v.wait)
		}
	}
	share := float64(c.wait) / (excess + waited)
	if isMessage {
		share = min(share, 1)
		m.add("mpi_wait_indirect_"+kind, c, share*waited)
		for _, v := range inside {
			v.spread = max(v.spread, share)
		}
	}
	charge(kind, "", share)
	for kind, cost := range c.inherited {
		charge(kind, "_longterm", cost/(excess+waited))
	}
}

func (m model) followCriticalPath() {
	for at := latest(m.collectives[len(m.collectives)-1].calls); at != nil; {
		from := m.calls[at.rank][0]
		for _, c := range m.calls[at.rank] {
			if c.enter < at.enter && c.wait > 0 {
				from = c
			}
		}
		times, _ := m.profile(from, at)
		times["main/"+from.name] -= from.wait
		for path, ticks := range times {
			m.results[cell{"critical_path", path, at.rank}] += float64(ticks)
		}
		at = from.cause
	}
}

func TestRandomProgramsAgreeWithTheModel(t *testing.T) {
	for seed := range uint64(60) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			// The long ones have intervals that span many blocks, and paths that pass milestones.
			p := randomProgram(seed, []int{10, 60, 200, 200, 200, 2000}[seed%6], []int{0, 2, 10, 30}[seed/6%4])
			report, found := analyze(t, p.Open(t), Options{Partitions: []int{1, 2, 3, 7, 4}[seed%5]})
			found.mustEqual(t, runModel(p), isModelled)
			wantRemarks(t, report)
		})
	}
}

// A wait is explained unless its cause had neither more work nor a wait of its own.
// Scalasca fails this where members of a collective last met its cause at different points.
func TestEveryWaitInACollectiveIsChargedInFullIfItIsExplained(t *testing.T) {
	for seed := range uint64(20) {
		p := randomProgram(seed, 300, 20)
		_, found := analyze(t, p.Open(t), Options{})
		modelled := runModel(p)
		for metric, kind := range modelDelays {
			waited, charged := found.total(metric), found.total("delay_"+kind)+found.total("delay_"+kind+"_longterm")
			// The share of a message's wait is capped at the excess of its cause.
			if lost := waited - charged - modelled.total("unexplained_"+kind); lost < -1e-9*waited || lost > 1e-9*waited && !strings.HasPrefix(kind, "late") {
				t.Errorf("seed %d: %s is %v, and its costs are %v", seed, metric, waited, charged)
			}
		}
	}
}

func TestTheCriticalPathHasNoGaps(t *testing.T) {
	p := randomProgram(1, 3000, 5)
	report, found := analyze(t, p.Open(t), Options{Partitions: 2})
	path := report.Evidence.CriticalPath
	for i := range path[1:] {
		if path[i].To != path[i+1].From {
			t.Fatalf("%v is followed by %v", path[i], path[i+1])
		}
	}
	if length := path[len(path)-1].To - path[0].From; found.total("critical_path") != float64(length) {
		t.Errorf("the path lasts %d, and its metric is %v", length, found.total("critical_path"))
	}
}
