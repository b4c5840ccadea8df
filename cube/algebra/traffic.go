package algebra

import (
	"cmp"
	"slices"

	"cubist/arrow"
	"cubist/cube"
)

func byRanks(a, b cube.Flow) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) }

// summed returns one flow for each pair of ranks, in order, and none that is zero. It reuses its argument's memory.
func summed(flows []cube.Flow) []cube.Flow {
	slices.SortFunc(flows, byRanks)
	sums := flows[:0]
	for _, f := range flows {
		if last := len(sums) - 1; last >= 0 && byRanks(sums[last], f) == 0 {
			sums[last].Messages += f.Messages
			sums[last].Bytes += f.Bytes
		} else {
			sums = append(sums, f)
		}
	}
	return slices.DeleteFunc(sums, func(f cube.Flow) bool { return f.Messages == 0 && f.Bytes == 0 })
}

// subtractTraffic needs both matrices, since a run without one may well have sent messages.
func subtractTraffic(inputs []Input) []cube.Flow {
	a, b := inputs[0].Traffic, inputs[1].Traffic
	if len(a) == 0 || len(b) == 0 {
		return nil
	}
	flows := slices.Clone(a)
	for _, f := range b {
		flows = append(flows, cube.Flow{From: f.From, To: f.To, Messages: -f.Messages, Bytes: -f.Bytes})
	}
	return summed(flows)
}

// averageTraffic divides by the runs that have a matrix. It rounds away from zero, so that no flow vanishes.
func averageTraffic(inputs []Input) (flows []cube.Flow) {
	var runs int64
	for _, in := range inputs {
		if len(in.Traffic) > 0 {
			flows, runs = append(flows, in.Traffic...), runs+1
		}
	}
	mean := func(sum int64) int64 { return sum/runs + int64(cmp.Compare(sum%runs, 0)) }
	flows = summed(flows)
	for i, f := range flows {
		flows[i].Messages, flows[i].Bytes = mean(f.Messages), mean(f.Bytes)
	}
	return flows
}

// overlayTraffic takes each flow from the last run that has a matrix and both ranks.
func overlayTraffic(inputs []Input) (flows []cube.Flow) {
	for _, in := range inputs {
		if len(in.Traffic) > 0 {
			ranks := ranksOf(&in.System)
			flows = slices.DeleteFunc(flows, func(f cube.Flow) bool { return ranks.Has(f.From) && ranks.Has(f.To) })
			flows = append(flows, in.Traffic...)
		}
	}
	return summed(flows)
}

func ranksOf(s *cube.System) arrow.Set {
	var ranks []int32
	for _, node := range s.Nodes {
		if node.Group && node.Class == "process" {
			ranks = append(ranks, node.Rank)
		}
	}
	return arrow.SetOf(ranks...)
}

// cutTraffic keeps the flows between the ranks that stay. A matrix does not say where messages were sent, so it goes
// when a point-to-point call does.
func (c Cut) cutTraffic(in *operand) []cube.Flow {
	for call, to := range in.callTo {
		if to == cube.None && in.Regions[in.Calls.Region[call]].Role == "point2point" {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(in.Traffic), func(f cube.Flow) bool {
		return c.Ranks != nil && (!c.Ranks.Has(f.From) || !c.Ranks.Has(f.To))
	})
}
