package main

import (
	"fmt"
	"slices"
	"time"

	"cubist/cube"
	"cubist/cube/pieces"
)

// The shape of the simulated job. It is the worst case: every rank visits every call path between any two states.
const (
	ranksPerNode = 125
	callPaths    = 500
	neighbours   = 6
	// kinds is how many different sets of values the nodes share, so that making them up leaves the cores to the server.
	kinds = 4
)

// The metrics that follow [pieces.Basic].
const (
	sentMetric = iota + pieces.MaxTime + 1
	receivedMetric
	clockMetric
)

// clockTitle names a minimum whose total is the moment at which the stalest node was read.
const clockTitle = "Oldest reading"

// A swarm is the nodes of a simulated job.
type swarm struct {
	ranks, round int
	started      time.Time
	kinds        [kinds]pieces.Piece
}

func newSwarm(ranks int) (*swarm, error) {
	s := &swarm{ranks: ranks, started: time.Now()}
	u := &pieces.Update{Processes: s.processes(0, 0, pieces.Running), Metrics: append(slices.Clone(pieces.Basic),
		pieces.Metric{Name: "bytes_sent", Unit: "bytes", Kind: pieces.Count},
		pieces.Metric{Name: "bytes_received", Unit: "bytes", Kind: pieces.Count},
		pieces.Metric{Name: "clock", Title: clockTitle, Unit: "occ", Kind: pieces.Least},
	)}
	for call := range cube.ID(callPaths) { // main has 100 functions, and each of those an MPI call and three more
		region := cube.Region{Name: fmt.Sprint("function", call), Paradigm: "compiler", Role: "function", File: "solver.c", Begin: int(call)}
		if isMPI(call) {
			region = cube.Region{Name: "MPI_Sendrecv", Paradigm: "mpi", Role: "point2point"}
		}
		parent := min(call-1, 0)
		if call > 0 && call%5 != 1 {
			parent = (call-1)/5*5 + 1
		}
		u.Regions, u.Calls = append(u.Regions, region), append(u.Calls, pieces.Call{Parent: parent, Region: call})
	}
	for kind := range s.kinds {
		if err := s.kinds[kind].Apply(u); err != nil {
			return nil, err
		}
	}
	return s, s.advance()
}

func isMPI(call cube.ID) bool { return call%5 == 2 }

func (s *swarm) nodes() int { return s.ranks / ranksPerNode }

// visits returns what one round adds to a cell.
func visits(kind int, process, call int32) float64 { return float64(1 + (int32(kind)+process+call)%7) }

// advance makes up the values of the next round.
func (s *swarm) advance() error {
	s.round++
	for kind := range s.kinds {
		u := &pieces.Update{Processes: s.kinds[kind].Processes, Changes: make([]pieces.Change, 0, 5*ranksPerNode*callPaths)}
		for i := range int32(ranksPerNode * callPaths) {
			cell := pieces.Cell{Process: i % ranksPerNode, Call: i / ranksPerNode}
			n := float64(s.round) * visits(kind, cell.Process, cell.Call)
			set := func(metric int32, v float64) {
				cell.Metric = metric
				u.Changes = append(u.Changes, pieces.Change{Cell: cell, Value: v})
			}
			set(pieces.Visits, n)
			if set(pieces.Time, n*1e-3); s.round == 1 {
				set(pieces.MinTime, 5e-4)
				set(pieces.MaxTime, 2e-3)
			}
			if isMPI(cell.Call) {
				set(sentMetric, 4096*n)
				set(receivedMetric, 4096*n)
			}
		}
		if err := s.kinds[kind].Apply(u); err != nil {
			return err
		}
	}
	return nil
}

// totalVisits is what the job's profile must add up to.
func (s *swarm) totalVisits() (total float64) {
	for node := range s.nodes() {
		for i := range int32(ranksPerNode * callPaths) {
			total += float64(s.round) * visits(node%kinds, i%ranksPerNode, i/ranksPerNode)
		}
	}
	return total
}

func (s *swarm) processes(node int, seconds float64, state pieces.State) []pieces.Process {
	all := make([]pieces.Process, ranksPerNode)
	host, flows := fmt.Sprintf("n%04d", node), make([]cube.Flow, 0, ranksPerNode*neighbours)
	for i := range all {
		rank := node*ranksPerNode + i*37%ranksPerNode // processes reach their collector in any order
		for _, step := range [neighbours]int{1, -1, 50, -50, 2500, -2500} {
			to := ((rank+step)%s.ranks + s.ranks) % s.ranks
			flows = append(flows, cube.Flow{From: int32(rank), To: int32(to), Messages: int64(100 * s.round), Bytes: int64(409600 * s.round)})
		}
		at := cube.ID(2 + 5*(rank%8))
		if state != pieces.Running {
			at = cube.None
		}
		all[i] = pieces.Process{
			Host: host, PID: 1000 + i, Started: s.started, Seconds: seconds, State: state, Rank: rank, Ranks: s.ranks, MPI: true,
			Threads: []pieces.Thread{{Name: "Master thread", At: at}}, Traffic: flows[len(flows)-neighbours:],
		}
	}
	return all
}

// read returns a node's piece as of now.
func (s *swarm) read(node int, state pieces.State) (*pieces.Piece, error) {
	piece, seconds := s.kinds[node%kinds], time.Since(s.started).Seconds()
	return &piece, piece.Apply(&pieces.Update{
		Time: time.Now(), Processes: s.processes(node, seconds, state),
		Changes: []pieces.Change{{Metric: clockMetric, Value: seconds}},
	})
}
