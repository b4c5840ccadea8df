package advice

import (
	"slices"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

var rankRules = []*rule{
	{
		name: loadImbalance, confidence: High, find: imbalanceOfRanks, atCause: true,
		title: "$reason, so other ranks wait in $where.", brief: "waits in $call$caused",
		advice: "Give each rank an equal share of this work: weight the decomposition by cost and not by size, or hand " +
			"out smaller pieces as ranks become free.",
	},
	{
		name: "overloaded-master", confidence: High, refines: byMaster, atCause: true,
		title: "$reason, so other ranks wait in $where.", brief: "waits for rank 0, in $cause",
		advice: "Rank 0 is the bottleneck, and will be more so with more ranks. Share this work out, let every rank do it " +
			"for itself, or overlap it with the others' work.",
	},
	{
		name: "serial-io", confidence: High, refines: byFiles, atCause: true,
		title: "$reason, so other ranks wait in $where.", brief: "waits for file I/O on $culprits",
		advice: "Let all ranks read or write their own part, with collective MPI-IO or parallel HDF5 or NetCDF. Or write " +
			"less often, or from a rank that does nothing else.",
	},
	{
		name: "slow-node", confidence: Medium, refines: bySlowNode, atCause: true,
		title: "The same code takes $figure on $node, so the other nodes wait in $where.", brief: "waits for slow $node",
		advice: "Run again without this node (Slurm: --exclude). If the delay goes with it, look for stray processes, a " +
			"lower clock or wrong pinning there. If the same ranks stay slow, they have more work.",
	},
	{
		name: "message-hub", confidence: Medium, find: waitingForHub,
		title: "Every message goes through rank 0, and the other ranks wait for it in $where.",
		brief: "waits for rank 0 in $call",
		advice: "Hand out larger pieces of work, or the next one ahead of time. Replace a loop over all ranks by a " +
			"collective, or use several masters.",
	},
}

const loadImbalance = "load-imbalance"

func (r *run) isFinalize(call cube.ID) bool { return strings.Contains(r.region(call).Name, "Finalize") }

// rankZero returns the master thread of rank 0, if there is one.
func (r *run) rankZero() arrow.Set {
	if at := slices.IndexFunc(r.masters, func(id cube.ID) bool { return r.rankOf(id) == 0 }); at >= 0 {
		return arrow.SetOf(r.masters[at])
	}
	return nil
}

func (r *run) rankOf(location cube.ID) int32 {
	return r.System.Nodes[r.System.Locations[location].Group].Rank
}

func byMaster(s *search, l *loss) bool {
	return l.rule.name == loadImbalance && slices.Equal(l.cause.culprits, s.rankZero()) && (l.cause.alone() || s.hasHub())
}

func byFiles(s *search, l *loss) bool {
	return l.cause != nil && l.cause.own > 2*l.cause.usual && s.kinds[l.cause.lead] == files
}

// hasHub reports whether rank 0 takes part in nearly all point-to-point messages.
func (s *search) hasHub() bool {
	const fewestRanks = 4
	if len(s.masters) < fewestRanks || s.rankZero() == nil {
		return false
	}
	onZero, there, everywhere := s.byCall("visits", s.rankZero()), 0.0, 0.0
	for call := range s.calls {
		if s.kinds[call] == pointToPoint {
			there, everywhere = there+s.messagesPerVisit(call)*onZero[call], everywhere+s.messagesPerVisit(call)*s.visits[call]
		}
	}
	return there >= 10*float64(len(s.masters)) && there > 0.45*everywhere
}

func waitingForHub(s *search) []*loss {
	if !s.hasHub() {
		return nil
	}
	onZero := s.byCall("execution", s.rankZero())
	return s.gather(pointToPoint, func(call cube.ID) float64 {
		if s.isExplained(call) {
			return 0
		}
		return s.claim(call, (s.own[call]-onZero[call])*s.withIdle(call))
	})
}

// bySlowNode holds if the culprits are the ranks of one node, and are slower in most of the code, not only in the cause.
func bySlowNode(s *search, l *loss) bool {
	c := l.cause
	if c == nil || c.others == nil {
		return false
	}
	node := s.System.Parent[s.System.Locations[c.culprits[0].From].Group]
	if node == cube.None {
		return false
	}
	onNode := arrow.SetOf(s.System.Below(node)...)
	elsewhere := s.threads.Masters.Without(onNode)
	onNode = s.threads.Masters.Without(elsewhere)
	if c.culprits.Without(onNode) != nil || 2*c.culprits.Len() <= onNode.Len() || elsewhere == nil {
		return false
	}
	// A lone rank on its node that has more work looks much the same, so it takes more evidence.
	needed := 2
	if onNode.Len() == 1 {
		needed = 4
	}
	own, usual := s.means(rankWork, onNode), s.means(rankWork, elsewhere)
	var ratios []float64
	for call, least := cube.ID(0), s.whole(usual)/100; call < s.calls; call++ {
		if s.kinds[call] == computing && usual[call] > least {
			ratios = append(ratios, own[call]/usual[call])
		}
	}
	slices.Sort(ratios)
	const noticeably = 1.05
	if len(ratios) < needed || ratios[len(ratios)/3] < noticeably {
		return false
	}
	c.node, l.figure = node, longer(ratios[len(ratios)/2])
	return true
}
