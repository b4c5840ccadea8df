// Package view defines what a viewer is looking at, and how a URL says so.
package view

import (
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/compare"
)

// An Axis is one of an experiment's three dimensions, and the pane that shows it.
type Axis int

// The axes, in the order that panes start out in.
const (
	Metrics Axis = iota
	Calls
	System
)

// Axes lists them all.
var Axes = [3]Axis{Metrics, Calls, System}

var axisNames = []string{"metric", "call", "system"}

func (a Axis) String() string { return axisNames[a] }

// MarshalText implements [encoding.TextMarshaler].
func (a Axis) MarshalText() ([]byte, error) { return []byte(a.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Axis) UnmarshalText(text []byte) error {
	i := slices.Index(axisNames, string(text))
	if i < 0 {
		return errSyntax
	}
	*a = Axis(i)
	return nil
}

// A View is everything that a link restores. Its sets are never changed in place, so a copy is independent.
type View struct {
	Basis
	Comparing
	Order [3]Axis
	Panes [3]Pane // by axis

	Metrics, Calls, Flat, Callers, System Outline

	Zeros    bool   // show metrics that are zero everywhere
	Exact    bool   // show every digit
	Advice   string // if the findings are open: the key of the one that is explained, or "all"
	External string // the experiment that the external mode refers to

	Roots, Pruned arrow.Set // of the call tree
	Threshold     float64   // in percent; smaller calls count as their parent's own work
	Focus         cube.ID   // the region whose callers and callees are shown
	FlameZoom     cube.ID   // the call that fills the flame graph, or None

	Picked   arrow.Set // locations that were selected in a picture
	Band     Band
	MapZoom  arrow.Set // the positions in the system's order that fill the heat map
	Topology cube.ID
	Fold     string // for each dimension of the topology "x", "y" or the index of a slice, separated by commas
	Messages bool   // the traffic matrix shows how many, not their bytes

	Threads  bool   // pictures of behaviour compare threads, not ranks
	Plot     string // what the groups tab draws in place of its list
	Across   Quantity
	Absolute bool // maps of calls and of iterations are coloured by values, not by differences from the mean
	Inner    bool // each iteration shows only its counterpart of the selected call
}

// A Quantity is what runs across a scatter plot. The zero value leaves the choice to the plot.
type Quantity struct {
	Metric string    // a unique name, or "" for the selected metrics
	Of     string    // "own" or "inclusive" for a value of Call, or else "selection" or "program"
	Call   arrow.Set // at most one
}

// Comparing is the part of a view that only a comparison has.
type Comparing struct {
	compare.Setup
	Linked   bool     // two views of one side each, in place of one with columns
	ByRegion bool     // changes are ranked by function, not by call path
	Brief    bool     // the ranking is folded away
	Turns    [3]int32 // by axis: how often the sides that have no room together have given way to the next
}

// A Pane holds the settings that each of the three panes has.
type Pane struct{ Tab, Mode, Sort, Search string }

// A Band selects locations by their value, where listing them would make the link too long.
type Band struct {
	Low, High float64
	Context   string // the query of the view that gives the values, or "" for no band
	Side      string // whose values they are, in a comparison
	Groups    bool   // the values are the numbers of the locations' groups
}

// An Outline is the state of one tree.
type Outline struct {
	Selected       arrow.Set
	Level          int32     // items above this depth are open
	Opened, Closed arrow.Set // the exceptions
}

// IsOpen reports whether an item at a depth shows its children.
func (o *Outline) IsOpen(id cube.ID, depth int32) bool {
	if depth < o.Level {
		return !o.Closed.Has(id)
	}
	return o.Opened.Has(id)
}

// SetOpen opens or closes some items of a tree. It keeps only real exceptions, so that equal states make equal links.
func (o *Outline) SetOpen(tree *cube.Tree, items arrow.Set, open bool) {
	var exceptions arrow.Set
	for id := range items.All() {
		// A leaf's state means nothing, so it may join two ranges into one.
		joins := len(exceptions) > 0 && exceptions[len(exceptions)-1].To == id
		if tree.IsLeaf(id) && joins || !tree.IsLeaf(id) && (tree.Depth[id] < o.Level) != open {
			exceptions = exceptions.Append(id, id+1)
		}
	}
	if open {
		o.Opened, o.Closed = o.Opened.Union(exceptions), o.Closed.Without(items)
	} else {
		o.Opened, o.Closed = o.Opened.Without(items), o.Closed.Union(exceptions)
	}
}

// Position returns where the pane of an axis stands, from the left.
func (v *View) Position(axis Axis) int { return slices.Index(v.Order[:], axis) }

// Scope returns the part of the call tree that is in view.
func (v *View) Scope() cube.Scope {
	return cube.Scope{Roots: slices.Collect(v.Roots.All()), Pruned: v.Pruned}
}
