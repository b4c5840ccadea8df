package compare

import (
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/report"
	"cubist/cube/text"
)

// A Fact is one piece of metadata, as each run has it.
type Fact struct {
	Key    string   `json:"key"`
	Values []string `json:"values"` // by run; "" where one lacks it
}

// Differs reports whether any two runs disagree.
func (f Fact) Differs() bool {
	return slices.ContainsFunc(f.Values, func(value string) bool { return value != f.Values[0] })
}

// Facts returns the metadata of all runs, starting with their sizes.
func (r *Runs) Facts() (facts []Fact) {
	type key struct {
		name string
		nth  int // a run can have several topologies
	}
	at := map[key]int{}
	for i, one := range r.runs {
		seen := map[string]int{}
		for _, attr := range factsOf(one.Experiment) {
			k := key{attr.Key, seen[attr.Key]}
			if seen[attr.Key]++; at[k] == 0 {
				facts = append(facts, Fact{attr.Key, make([]string, len(r.runs))})
				at[k] = len(facts)
			}
			facts[at[k]-1].Values[i] = attr.Value
		}
	}
	return facts
}

func factsOf(e *cube.Experiment) cube.Attrs {
	facts := slices.Concat(cube.Attrs{{Key: "Size", Value: report.Size(e)}, {Key: "Hosts", Value: hostsOf(&e.System)}},
		e.Attrs, report.Facts(e))
	return slices.DeleteFunc(facts, func(fact cube.Attr) bool {
		repeats := fact.Key == "Creator" || fact.Key == "Locations"
		return repeats || strings.HasPrefix(fact.Key, "CLUSTER") // tables of call paths' numbers
	})
}

// hostsOf names the nodes that the processes ran on.
func hostsOf(system *cube.System) string {
	const named = 3
	var hosts []string
	last := cube.None
	for node, above := range system.Parent {
		if system.Nodes[node].Group && above != last && above != cube.None {
			hosts, last = append(hosts, strings.TrimPrefix(system.Nodes[above].Name, "node ")), above
		}
	}
	if len(hosts) > named {
		return text.Whole(len(hosts)) + ": " + hosts[0] + " to " + hosts[len(hosts)-1]
	}
	return strings.Join(hosts, ", ")
}
