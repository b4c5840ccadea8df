package algebra

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"cubist/arrow"
	"cubist/cube"
)

// ParseRanks reads a list such as "0-3,8,64-", in which the last range has no end.
func ParseRanks(list string) (ranks arrow.Set, err error) {
	for item := range strings.SplitSeq(list, ",") {
		first, last, isRange := strings.Cut(strings.TrimSpace(item), "-")
		if !isRange {
			last = first
		} else if last == "" {
			last = strconv.Itoa(math.MaxInt32 - 1)
		}
		from, fromErr := strconv.ParseInt(first, 10, 32)
		to, toErr := strconv.ParseInt(last, 10, 32)
		if fromErr != nil || toErr != nil || from > to || to == math.MaxInt32 {
			return nil, fmt.Errorf("%q is no rank or rising range; write a list such as 0-3,8", item)
		}
		ranks = ranks.Union(arrow.Span(int32(from), int32(to)+1))
	}
	return ranks, nil
}

// keepRanks gives a result the processes of some ranks with their devices, or all for nil.
func keepRanks(result *cube.Experiment, in *operand, ranks arrow.Set) error {
	s := &in.System
	if ranks == nil {
		uniteSystems(result, []*operand{in})
		return nil
	}
	var present []int32
	rankOf := map[string]int32{}
	for _, node := range s.Nodes {
		if node.Group && node.Class == "process" {
			present, rankOf[node.Name] = append(present, node.Rank), node.Rank
		}
	}
	if present == nil {
		return errors.New("it has no processes to choose from")
	}
	for _, r := range ranks {
		if !slices.ContainsFunc(present, func(rank int32) bool { return r.From <= rank && rank < r.To }) {
			return fmt.Errorf("it has no rank %d; its ranks are from %d to %d",
				r.From, slices.Min(present), slices.Max(present))
		}
	}
	d := newSystemDraft()
	in.locationTo = d.copyOf(s, func(n cube.ID) bool {
		node := &s.Nodes[n]
		rank := node.Rank
		if owner := node.Attrs.Get("Creating location group"); owner != "" {
			if ownerRank, ok := rankOf[owner]; ok {
				rank = ownerRank
			}
		}
		return node.Group && ranks.Has(rank)
	})
	var newID []cube.ID
	result.System, newID = d.finish()
	renumber(in.locationTo, newID)
	return nil
}
