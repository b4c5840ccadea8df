package cube

import (
	"cmp"
	"slices"

	"cubist/arrow"
)

// Complete takes the slots of the call tree with only their inclusive or only their exclusive half set, and works out
// the other half.
func (c *Calls) Complete(op arrow.Op, slots []float64, haveInclusive bool) {
	exclusive, inclusive := slots[:c.Len()], slots[c.Len():]
	if haveInclusive {
		op.Fill(exclusive)
		op.Gather(exclusive, inclusive, c.Parent)
		op.Add(exclusive, inclusive, exclusive, -1)
		return
	}
	copy(inclusive, exclusive)
	op.Gather(inclusive, inclusive, c.Parent)
}

// Weights restates a selection in terms of only inclusive or only exclusive values, with a weight for each call path.
func (c *Calls) Weights(calls []arrow.Term, asInclusive bool) []float64 {
	weights := make([]float64, c.Len())
	add := func(inclusive bool) (found bool) {
		for _, term := range calls {
			if call, is := c.CallOf(term.Index); is == inclusive {
				weights[call], found = weights[call]+term.Weight, true
			}
		}
		return found
	}
	if add(!asInclusive) {
		for i := range c.Len() {
			if asInclusive { // an own value is the subtree less the children's subtrees
				if call := c.Len() - 1 - i; c.Parent[call] != None {
					weights[call] -= weights[c.Parent[call]]
				}
			} else if c.Parent[i] != None { // a subtree is all the own values in it
				weights[i] += weights[c.Parent[i]]
			}
		}
	}
	add(asInclusive)
	return weights
}

// Restate is [Calls.Weights] as terms over call paths, in ascending order and without those of no weight.
func (c *Calls) Restate(calls []arrow.Term, asInclusive bool) []arrow.Term {
	terms, ok := c.restateFew(calls, asInclusive)
	if ok {
		return terms
	}
	terms = make([]arrow.Term, 0, c.Len())
	for call, weight := range c.Weights(calls, asInclusive) {
		if weight != 0 {
			terms = append(terms, arrow.Term{Index: ID(call), Weight: weight})
		}
	}
	return terms
}

// restateFew takes time in proportion to the selection. It gives up where a pass over the whole tree is quicker.
func (c *Calls) restateFew(calls []arrow.Term, asInclusive bool) (terms []arrow.Term, ok bool) {
	most := int(c.Len()) / 32
	for _, term := range calls {
		call, inclusive := c.CallOf(term.Index)
		terms = append(terms, arrow.Term{Index: call, Weight: term.Weight})
		for below := call + 1; inclusive != asInclusive && below < c.End[call] && len(terms) <= most; {
			if inclusive {
				terms, below = append(terms, arrow.Term{Index: below, Weight: term.Weight}), below+1
			} else {
				terms, below = append(terms, arrow.Term{Index: below, Weight: -term.Weight}), c.End[below]
			}
		}
		if len(terms) > most {
			return nil, false
		}
	}
	slices.SortFunc(terms, func(a, b arrow.Term) int { return cmp.Compare(a.Index, b.Index) })
	merged := terms[:0]
	for _, term := range terms {
		if last := len(merged) - 1; last >= 0 && merged[last].Index == term.Index {
			merged[last].Weight += term.Weight
		} else {
			merged = append(merged, term)
		}
	}
	return slices.DeleteFunc(merged, func(t arrow.Term) bool { return t.Weight == 0 }), true
}
