package score

import (
	"slices"

	"cubist/cube"
)

// What the probe adds to a visit, in seconds. These are round figures for a current x86-64 core.
const (
	countedCost = 7e-9
	timedCost   = 25e-9
	wrappedCost = 50e-9
)

// The probe stops timing most visits of a function once this many have been this short on average.
const (
	manyVisits = 1024
	shortVisit = 2e-6
)

func visitCost(row Row, inclusiveSeconds float64) float64 {
	switch {
	case row.Type != plain && row.Type != leadsOn:
		return wrappedCost
	case row.Type == plain && row.Visits > manyVisits && inclusiveSeconds < row.Visits*shortVisit && isFunction(row):
		return countedCost
	}
	return timedCost
}

// filteredCost returns what a region costs once it is excluded. Its hooks are still called.
func filteredCost(row Row) float64 {
	if row.Type == plain && isFunction(row) {
		return row.Visits * countedCost
	}
	return row.Cost
}

func isFunction(row Row) bool { return row.Paradigm != "user" }

// visitBytes returns the size of a visit's OTF2 records, as scorep-score reckons it for up to 255 regions.
func visitBytes(r *cube.Region) float64 {
	const enterAndLeave, withMessage, withCollective = 24, 59, 66
	switch {
	case r.Paradigm != "mpi":
		return enterAndLeave
	case r.Role == "point2point":
		return withMessage
	case slices.Contains([]string{"barrier", "one2all", "all2one", "all2all", "other collective"}, r.Role):
		return withCollective
	}
	return enterAndLeave
}
