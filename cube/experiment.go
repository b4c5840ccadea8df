// Package cube defines what an experiment means: a value for each metric, call path and location, a tree over each of
// those three axes, and the queries that every view and command asks.
package cube

import "io"

// An Experiment is immutable once it is built, and may be queried from several goroutines.
type Experiment struct {
	Metrics    Metrics
	Regions    []Region
	Calls      Calls
	System     System
	Topologies []Topology
	Traffic    []Flow // by sender and then by receiver; nil if it was not measured

	Format  string   // what it was read from, such as "CUBE 4.4"
	Attrs   Attrs    // run metadata
	Mirrors []string // what "@mirror@" stands for in documentation links
	// Spec is the embedded recipe for the remapped metric hierarchy, if there is one.
	Spec string

	// Storage holds the values, if they are not in memory.
	Storage io.Closer
}

// Close releases the experiment's file. No query may be running, or follow.
func (e *Experiment) Close() error {
	if e.Storage == nil {
		return nil
	}
	return e.Storage.Close()
}

// A Flow is the point-to-point messages that one MPI rank has sent to another. In a difference, the counts may
// be negative.
type Flow struct {
	From, To        int32
	Messages, Bytes int64
}

// An Attr is a named piece of text.
type Attr struct{ Key, Value string }

// Attrs keeps attributes in the order they were written.
type Attrs []Attr

// Get returns the value of the last attribute with that key, or "".
func (a Attrs) Get(key string) (value string) {
	for _, attr := range a {
		if attr.Key == key {
			value = attr.Value
		}
	}
	return value
}
