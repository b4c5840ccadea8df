package pieces

import "cubist/cube"

// A Metric is something that a piece has values of.
type Metric struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitzero"`
	Unit        string `json:"unit"`
	Description string `json:"description,omitzero"`
	Kind        Kind   `json:"kind"`
}

// A Kind says how values combine.
type Kind string

// The kinds. For the last two, zero stands for no value.
const (
	Count    Kind = "count"
	Duration Kind = "duration"
	Quantity Kind = "quantity" // any other sum
	Least    Kind = "least"
	Largest  Kind = "largest"
)

// The metrics that every measured piece starts with, under Score-P's names.
const (
	Visits int32 = iota
	Time
	MinTime
	MaxTime
)

// Basic holds the metrics that every measured piece starts with.
var Basic = []Metric{
	Visits:  {"visits", "Visits", "occ", "Number of visits", Count},
	Time:    {"time", "Time", "sec", "Time on all threads", Duration},
	MinTime: {"min_time", "Minimum Inclusive Time", "sec", "The shortest visit", Least},
	MaxTime: {"max_time", "Maximum Inclusive Time", "sec", "The longest visit", Largest},
}

// Adds reports whether values of a kind are sums.
func (k Kind) Adds() bool { return k != Least && k != Largest }

// Growth returns what has been added to a sum. An estimate of time can shrink, which adds nothing.
func (k Kind) Growth(before, after float64) float64 {
	if k == Duration {
		return max(0, after-before)
	}
	return after - before
}

// Combine joins two values of a kind.
func (k Kind) Combine(a, b float64) float64 {
	switch {
	case k.Adds(), a == 0, b == 0:
		return a + b
	case k == Least:
		return min(a, b)
	}
	return max(a, b)
}

func (k Kind) inCube() *cube.Kind {
	switch k {
	case Count:
		return cube.Int
	case Least:
		return cube.Minimum
	case Largest:
		return cube.Maximum
	}
	return cube.Float
}
