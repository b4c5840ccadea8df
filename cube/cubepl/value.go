package cubepl

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"cubist/cube"
)

// A value is a number or a text. A machine computes many values at once, one in each lane; if they differ, the value
// is a column.
type value struct {
	number float64 // a text has one too
	text   string
	isText bool
	*column
}

// A column has one of three forms.
type column struct {
	// numbers has a number for each lane, and texts is set if they come from texts.
	numbers []float64
	texts   []string
	// standIns marks numbers that are ids of call paths, each of which stands for all calls of its region.
	standIns bool
	// terms makes the value a weighted sum of metrics, whose own values stay unknown.
	terms []term
}

// A term is a metric and its weight.
type term struct {
	values cube.Values
	kind   *cube.Kind
	weight value
}

func number[T int | int32 | float64](n T) value { return value{number: float64(n)} }

var leadingNumber = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)
})

// text returns a text as a variable holds it, with its leading number.
func text(s string) value {
	v := value{text: s, isText: true}
	if s != "" && (isDigit(s[0]) || s[0] == '-' || s[0] == '+') {
		v.number, _ = strconv.ParseFloat(leadingNumber().FindString(s), 64) // without one it is 0
	}
	return v
}

// unset is what an element holds that was never given a value.
var unset = value{isText: true}

func (v value) asText() string {
	if v.isText {
		return v.text
	}
	return strconv.FormatFloat(v.number, 'g', 14, 64)
}

func (v value) isSum() bool  { return v.column != nil && v.terms != nil }
func (v value) isZero() bool { return v.column == nil && v.number == 0 }

// An array holds the elements of a variable.
type array struct {
	numbers []float64
	texts   []*string // nil, or as long as numbers with nil for a number
	size    int
	// class is set while the array is indexed by call path and holds one element for each region.
	class []int32
	// broken is the metric whose init expression failed to fill the array.
	broken string
}

func (a *array) get(index int) value {
	if index < 0 || index >= a.size {
		return unset
	}
	if a.class != nil {
		index = int(a.class[index])
	}
	if a.texts != nil && a.texts[index] != nil {
		return value{number: a.numbers[index], text: *a.texts[index], isText: true}
	}
	return value{number: a.numbers[index]}
}

// set takes an index for which numbers has room.
func (a *array) set(index int, v value) {
	if a.size = max(a.size, index+1); a.class != nil {
		index = int(a.class[index])
	}
	a.numbers[index] = v.number
	if v.isText {
		a.texts = extend(a.texts, len(a.numbers))
		a.texts[index] = new(v.text)
	} else if a.texts != nil {
		a.texts[index] = nil
	}
}

func (a *array) grow(n int) {
	if a.numbers = extend(a.numbers, n); a.texts != nil {
		a.texts = extend(a.texts, n)
	}
}

func extend[T any](s []T, n int) []T { return append(s, make([]T, max(0, n-len(s)))...) }

// copy returns an array with the same elements, each of them its own.
func (a *array) copy() *array {
	if a.class == nil {
		return &array{numbers: slices.Clone(a.numbers), texts: slices.Clone(a.texts), size: a.size}
	}
	expanded := &array{numbers: make([]float64, a.size)}
	for i := range a.size {
		expanded.set(i, a.get(i))
	}
	return expanded
}
