package behaviour

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"cubist/arrow"
	"cubist/cube"
)

// The reasons for which there are no groups.
var (
	ErrNotAdditive = errors.New("groups need a metric whose parts add up to its whole, such as time or visits")
	ErrNothing     = errors.New("the metric is zero everywhere, so there is nothing to tell groups by")
)

// A Question says whom to group, and by what. A member's behaviour is its own value in each function of the scope.
type Question struct {
	Members *Members
	Metrics []cube.MetricTerm
	Scope   cube.Scope
}

// A Grouping is the answer.
type Grouping struct {
	Question
	Groups     []Group // the largest first
	GroupOf    []uint8 // by member
	Spread     float64 // the share of their value by which the two least alike parts of all members differ
	Components [2]Component
}

// A Group is members that behave alike.
type Group struct {
	Members, Locations arrow.Set
	Title              string  // as in "ranks 0–2, 5"
	Hosts              string  // the nodes, if it is all that runs on a few of them
	Mean               float64 // of a member's whole value
	// Traits are where it differs most from all other members, the most telling first. The only group has its
	// largest functions.
	Traits []Trait
}

// Leading returns the most telling traits, with the largest difference first.
func (g Group) Leading(most int) []Trait {
	return slices.SortedStableFunc(slices.Values(g.Traits[:min(most, len(g.Traits))]), func(a, b Trait) int {
		return cmp.Compare(math.Abs(b.Difference()), math.Abs(a.Difference()))
	})
}

// A Trait is a function's mean own value in a group, and outside it.
type Trait struct {
	Region       cube.ID
	Mean, Others float64
}

// Difference returns how much more a member of the group has.
func (t Trait) Difference() float64 { return t.Mean - t.Others }

// Find groups the members. The same question always gets the same answer.
func Find(e *cube.Experiment, q Question) (*Grouping, error) {
	byCall, err := e.ByCall(e.Select(q.Metrics))
	if err != nil {
		return nil, err
	}
	if !byCall.Additive() {
		return nil, ErrNotAdditive
	}
	functions := functionsOf(e, q.Scope)
	sizes, most := functions.sums(byCall), max(leastColumns, min(mostColumns, mostCells/max(1, q.Members.Len())))
	columns := functions.columns(e, sizes, most)
	g, err := q.group(e, functions, columns)
	if err != nil {
		return nil, err
	}
	// What sets one group apart may share its pool with what sets another apart. With a column of its own, it cannot.
	again := false
	for _, group := range g.Groups {
		for _, trait := range group.Leading(2) {
			if !slices.ContainsFunc(columns, func(c column) bool { return c.region == trait.Region }) {
				sizes[trait.Region], again = math.Inf(1), true
			}
		}
	}
	if again {
		return q.group(e, functions, functions.columns(e, sizes, most))
	}
	return g, nil
}

func (q Question) group(e *cube.Experiment, functions functions, columns []column) (*Grouping, error) {
	if q.Members.Len() == 0 || len(columns) == 0 {
		return nil, ErrNothing
	}
	table, unit, err := q.tabulate(e, columns)
	if err != nil {
		return nil, err
	}
	g, count := &Grouping{Question: q}, 0
	g.GroupOf, count, g.Spread = classify(table)
	g.Groups, g.Components = make([]Group, count), components(table, columns, unit)
	for member, group := range g.GroupOf {
		g.Groups[group].Members = g.Groups[group].Members.Append(int32(member), int32(member)+1)
	}
	return g, g.describe(e, functions)
}

// describe asks for each group's values again, so that it can name a function that the table has pooled.
func (g *Grouping) describe(e *cube.Experiment, functions functions) error {
	sums, all := make([][]float64, len(g.Groups)), make([]float64, len(functions))
	for i := range g.Groups {
		group := &g.Groups[i]
		group.Title, group.Hosts = g.Members.Describe(group.Members), g.Members.hosts(group.Members)
		group.Locations = g.Members.Locations(group.Members)
		byCall, err := e.ByCall(cube.Selection{Metrics: g.Metrics, Locations: group.Locations})
		if err != nil {
			return err
		}
		sums[i] = functions.sums(byCall)
		floats.Add(all, sums[i])
	}
	for i, own := range sums {
		group, traits := &g.Groups[i], make([]Trait, len(all))
		inside := float64(group.Members.Len())
		outside := max(1, float64(g.Members.Len())-inside)
		for region, sum := range own {
			traits[region] = Trait{cube.ID(region), sum / inside, (all[region] - sum) / outside}
		}
		group.Mean, group.Traits = floats.Sum(own)/inside, telling(traits)
	}
	return nil
}

// telling picks the largest differences. The largest of the other sign comes second: if a group waits less, the reader
// wants to know what it does instead.
func telling(all []Trait) (traits []Trait) {
	const most, least = 4, 0.05
	differences := make([]float64, len(all))
	for i, trait := range all {
		differences[i] = trait.Difference()
	}
	order := largestFirst(differences)
	top := differences[order[0]]
	if at := slices.IndexFunc(order, func(i cube.ID) bool { return differences[i]*top < 0 }); at > 1 {
		opposite := order[at]
		order = slices.Insert(slices.Delete(order, at, at+1), 1, opposite)
	}
	for _, i := range order {
		if len(traits) < most && math.Abs(differences[i]) > least*math.Abs(top) {
			traits = append(traits, all[i])
		}
	}
	return traits
}
