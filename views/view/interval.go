package view

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"cubist/cube/text"
)

// MaxSeconds bounds the times in a query.
const MaxSeconds = 1e12

// An Interval is a stretch of a trace, in seconds since its start.
type Interval struct{ From, To float64 }

// ParseInterval reads what String writes. It returns nil for no text.
func ParseInterval(written string) (*Interval, error) {
	if written == "" {
		return nil, nil
	}
	first, second, _ := strings.Cut(written, ",")
	from, fromErr := strconv.ParseFloat(first, 64)
	to, toErr := strconv.ParseFloat(second, 64)
	if fromErr != nil || toErr != nil || !(-MaxSeconds <= from && from < to && to <= MaxSeconds) {
		return nil, errors.New("an interval is two ascending times in seconds, such as 0.5,2")
	}
	return &Interval{from, to}, nil
}

func (i Interval) String() string {
	return strconv.FormatFloat(i.From, 'f', -1, 64) + "," + strconv.FormatFloat(i.To, 'f', -1, 64)
}

// Title gives both ends, with enough digits to tell the length to about one percent.
func (i Interval) Title() string {
	return strings.TrimSuffix(i.Moment(i.From), " s") + " to " + i.Moment(i.To)
}

// Moment writes a time with the digits that tell it from others in the interval.
func (i Interval) Moment(seconds float64) string {
	decimals := min(max(0, 2-math.Floor(math.Log10(i.To-i.From))), 9)
	return text.Grouped(strconv.FormatFloat(seconds, 'f', int(decimals), 64)) + " s"
}
