// Package stats describes how values are spread over locations. Undefined values count nowhere.
package stats

import (
	"cmp"
	"math"
	"slices"

	"cubist/arrow"
)

// stretch is how many values a core takes at a time. They stay in its cache for several passes.
const stretch = 1 << 15

// A Summary holds the figures that one pass gives.
type Summary struct {
	Count          int
	Min, Mean, Max float64
	Lowest         int // the index of the first minimum
	Highest        int // the index of the first maximum
}

// Defined reports whether a value is a finite number.
func Defined(v float64) bool { return v*0 == 0 }

// Summarize returns the summary of some values. Its figures mean nothing when its count is 0.
func Summarize(values []float64) Summary {
	s, sum := Summary{Min: math.Inf(1), Max: math.Inf(-1)}, 0.0
	type block struct {
		count          int
		sum, low, high float64
	}
	blocks := arrow.Split(len(values), stretch, func(from, to int) block {
		defined := values[from:to]
		part := arrow.Sum.Fold(defined)
		if !Defined(part) {
			defined = slices.DeleteFunc(slices.Clone(defined), func(v float64) bool { return !Defined(v) })
			part = arrow.Sum.Fold(defined)
		}
		return block{len(defined), part, arrow.Min.Fold(defined), arrow.Max.Fold(defined)}
	})
	for i, b := range blocks {
		if s.Count, sum = s.Count+b.count, sum+b.sum; b.count > 0 && b.low < s.Min {
			s.Min, s.Lowest = b.low, i*stretch
		}
		if b.count > 0 && b.high > s.Max {
			s.Max, s.Highest = b.high, i*stretch
		}
	}
	if s.Count > 0 {
		s.Lowest += slices.Index(values[s.Lowest:], s.Min)
		s.Highest += slices.Index(values[s.Highest:], s.Max)
	}
	s.Mean = sum / float64(s.Count)
	return s
}

// Bins divides a range into equal parts.
type Bins struct {
	Low, High float64
	N         int
	scale     float64
}

// NewBins divides the range of some values into n bins.
func NewBins(s Summary, n int) Bins {
	b := Bins{Low: s.Min, High: s.Max, N: n}
	if scale := float64(n) / (s.Max - s.Min); Defined(scale) {
		b.scale = scale
	}
	return b
}

// Of returns the bin of a defined value.
func (b Bins) Of(v float64) int { return max(0, min(b.N-1, int((v-b.Low)*b.scale))) }

// Edge returns where a bin starts.
func (b Bins) Edge(bin int) float64 { return b.Low + (b.High-b.Low)*float64(bin)/float64(b.N) }

// Count returns how many values fall into each bin.
func (b Bins) Count(values []float64) []int {
	counts := make([]int, b.N)
	for _, part := range arrow.Split(len(values), 4*stretch, func(from, to int) []int {
		counts := make([]int, b.N)
		for _, v := range values[from:to] {
			if Defined(v) {
				counts[b.Of(v)]++
			}
		}
		return counts
	}) {
		for bin, count := range part {
			counts[bin] += count
		}
	}
	return counts
}

// ranked returns the values that sorting would put at some ascending ranks. It narrows each down to a bin, which takes
// two passes where sorting a million values takes twenty.
func ranked(values []float64, s Summary, ranks []int) []float64 {
	const binCount = 1024
	found := make([]float64, 0, len(ranks))
	bins := NewBins(s, binCount)
	if s.Min == s.Max {
		return slices.Repeat([]float64{s.Min}, len(ranks))
	}
	if len(values) <= binCount || bins.scale == 0 {
		sorted := slices.DeleteFunc(slices.Clone(values), func(v float64) bool { return !Defined(v) })
		slices.Sort(sorted)
		for _, rank := range ranks {
			found = append(found, sorted[rank])
		}
		return found
	}
	inner, before := make([][]int, binCount), 0
	for bin, count := range bins.Count(values) {
		for ; len(ranks) > 0 && ranks[0] < before+count; ranks = ranks[1:] {
			inner[bin] = append(inner[bin], ranks[0]-before)
		}
		before += count
	}
	parts := arrow.Split(len(values), 4*stretch, func(from, to int) [][]float64 {
		members := make([][]float64, binCount)
		for _, v := range values[from:to] {
			if bin := bins.Of(v); inner[bin] != nil && Defined(v) {
				members[bin] = append(members[bin], v)
			}
		}
		return members
	})
	for bin, ranks := range inner {
		if ranks != nil {
			var members []float64
			for _, part := range parts {
				members = append(members, part[bin]...)
			}
			found = append(found, ranked(members, Summarize(members), ranks)...)
		}
	}
	return found
}

// A Box holds the figures of a box plot. Its whiskers end at the last values within 1.5 box lengths of the box.
type Box struct {
	Summary
	LowWhisker, Q1, Median, Q3, HighWhisker float64
	Outliers                                int   // how many values lie beyond the whiskers
	Farthest                                []int // the indexes of some of them, the farthest from the median first
}

// NewBox returns the box plot of some values, with up to named outliers. Quartiles interpolate between ranks.
func NewBox(values []float64, named int) Box {
	b := Box{Summary: Summarize(values)}
	if b.Count == 0 {
		return b
	}
	var ranks []int
	for quarter := 1; quarter <= 3; quarter++ {
		ranks = append(ranks, (b.Count-1)*quarter/4, ((b.Count-1)*quarter+3)/4)
	}
	sortedRanks := slices.Sorted(slices.Values(ranks))
	found := ranked(values, b.Summary, sortedRanks)
	for i, quartile := range []*float64{&b.Q1, &b.Median, &b.Q3} {
		low, high := found[slices.Index(sortedRanks, ranks[2*i])], found[slices.Index(sortedRanks, ranks[2*i+1])]
		*quartile = low + (high-low)*float64((b.Count-1)*(i+1)%4)/4
	}
	low, high := b.Q1-1.5*(b.Q3-b.Q1), b.Q3+1.5*(b.Q3-b.Q1)
	b.LowWhisker, b.HighWhisker = b.Q1, b.Q3
	for _, part := range arrow.Split(len(values), 4*stretch, func(from, to int) Box {
		part := b
		part.scan(values, from, to, low, high, named)
		return part
	}) {
		b.LowWhisker, b.HighWhisker = min(b.LowWhisker, part.LowWhisker), max(b.HighWhisker, part.HighWhisker)
		b.Outliers += part.Outliers
		for _, i := range part.Farthest {
			b.name(values, i, named)
		}
	}
	return b
}

// scan extends the whiskers to the values between low and high, and takes the others as outliers.
func (b *Box) scan(values []float64, from, to int, low, high float64, named int) {
	least, greatest, nearest := b.LowWhisker, b.HighWhisker, -1.0
	for i, v := range values[from:to] {
		switch {
		case v >= least && v <= greatest || !Defined(v):
		case v < low || v > high:
			if b.Outliers++; named > 0 && math.Abs(v-b.Median) > nearest {
				if b.name(values, from+i, named); len(b.Farthest) == named {
					nearest = math.Abs(values[b.Farthest[named-1]] - b.Median)
				}
			}
		default:
			least, greatest = min(least, v), max(greatest, v)
		}
	}
	b.LowWhisker, b.HighWhisker = least, greatest
}

// name lists an outlier if it is among the farthest.
func (b *Box) name(values []float64, outlier, named int) {
	at, _ := slices.BinarySearchFunc(b.Farthest, outlier, func(i, j int) int {
		return cmp.Or(cmp.Compare(math.Abs(values[j]-b.Median), math.Abs(values[i]-b.Median)), i-j)
	})
	b.Farthest = slices.Insert(b.Farthest, at, outlier)[:min(named, len(b.Farthest)+1)]
}
