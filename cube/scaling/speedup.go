package scaling

import (
	"math"

	"cubist/cube"
)

// A Measurement is the repetitions at one point.
type Measurement struct {
	Point  Point
	Runs   []int // of the table
	Values []float64
	Mean   float64 // 0 without runs
	Cores  float64 // processes times threads
}

// Measure returns what the runs at a point have for a call path.
func (s *Study) Measure(call cube.ID, inclusive bool, at Point) Measurement {
	m := Measurement{Point: at}
	for _, run := range s.Runs {
		if run.Point == at {
			value, size := s.Value(run.Index, call, inclusive), s.Sizes[run.Index].named
			m.Runs, m.Values = append(m.Runs, run.Index), append(m.Values, value)
			m.Mean, m.Cores = m.Mean+value, m.Cores+size[Processes]*size[Threads]
		}
	}
	count := float64(max(1, len(m.Runs)))
	m.Mean, m.Cores = m.Mean/count, m.Cores/count
	return m
}

// A Series is measurements along the first parameter, in ascending order. The first is the base of its speed-ups.
type Series []Measurement

// Series returns a call path's measurements at one value of the second parameter, which is 0 if there is none.
func (s *Study) Series(call cube.ID, inclusive bool, second float64) (series Series) {
	for _, first := range s.Values(0) {
		if m := s.Measure(call, inclusive, Point{first, second}); m.Runs != nil {
			series = append(series, m)
		}
	}
	return series
}

// A Law says what more cores are meant to do.
type Law string

// The laws.
const (
	Strong Law = "strong" // one problem takes less time
	Weak   Law = "weak"   // a problem that grows with them takes the same time
)

// Gains reports whether the cores change along the series, without which there is no speed-up.
func (s Series) Gains() bool { return s[len(s)-1].Cores != s[0].Cores }

// Proportional reports whether the cores follow the first parameter, so that they are known between and beyond the runs.
func (s Series) Proportional() bool {
	for _, m := range s {
		if !(math.Abs(m.Cores/s[0].Cores*s[0].Point[0]/m.Point[0]-1) < 1e-9) {
			return false
		}
	}
	return true
}

// Likeliest guesses the law from a whole program's time: in strong scaling, some run beats the base by a tenth.
func (s Series) Likeliest() Law {
	for _, m := range s {
		if m.Cores > s[0].Cores && m.Mean < 0.9*s[0].Mean {
			return Strong
		}
	}
	return Weak
}

// Efficiency sets a time on some cores against the ideal one. It is undefined unless that time and the base's are positive.
func (s Series) Efficiency(law Law, time, cores float64) float64 {
	switch base := s[0]; {
	case time <= 0 || base.Mean <= 0:
		return cube.Undefined
	case law == Weak:
		return base.Mean / time
	default:
		return base.Mean * base.Cores / (time * cores)
	}
}

// SpeedUp is how many times the base's work is done in a second.
func (s Series) SpeedUp(law Law, time, cores float64) float64 {
	return s.Efficiency(law, time, cores) * cores / s[0].Cores
}
