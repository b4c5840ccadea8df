package library

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"cubist/cube/pieces"
)

// A filter reports whether an experiment is wanted.
type filter func(*Experiment) bool

// States has the word for each state of a run.
var States = map[pieces.State]string{"": "waiting", pieces.Running: "live", pieces.Killed: "killed", pieces.Finished: "finished"}

func searchableText(e *Experiment) string {
	var all strings.Builder
	for _, text := range append([]string{e.Title, e.Application(), e.Owner, e.Folder, e.Summary.HotSpot}, e.Tags...) {
		all.WriteString(text + "\n")
	}
	for _, value := range e.Summary.Metadata {
		all.WriteString(value + "\n")
	}
	return strings.ToLower(all.String())
}

// A term is an optional minus, an optional field with its relation, and a value. Quotes keep spaces and colons.
var term = regexp.MustCompile(`(-?)(?:("[^"]*"|[^\s":<>=]+)(<=|>=|[<>=]|:(?:<=|>=|[<>])?))?("[^"]*"?|\S*)`)

// parseFilter returns the filter that passes what matches all terms of a search.
func parseFilter(search string) (filter, error) {
	var all []filter
	for _, parts := range term.FindAllStringSubmatch(search, -1) {
		negated, field, relation, value := parts[1] != "", strings.Trim(parts[2], `"`), parts[3], strings.Trim(parts[4], `"`)
		if value == "" { // it is still being typed
			continue
		}
		if len(relation) > 1 {
			relation = strings.TrimPrefix(relation, ":")
		}
		matches, err := parseTerm(strings.ToLower(field), relation, strings.ToLower(value))
		if err != nil {
			return nil, err
		}
		all = append(all, func(e *Experiment) bool { return matches(e) != negated })
	}
	return func(e *Experiment) bool {
		return !slices.ContainsFunc(all, func(matches filter) bool { return !matches(e) })
	}, nil
}

// numbers are the fields that compare as numbers, with the units that their values can be typed in.
var numbers = map[string]struct {
	of    func(*Experiment) float64
	units map[string]float64
}{
	"processes": {func(e *Experiment) float64 { return float64(e.Summary.Processes) }, map[string]float64{"k": 1e3}},
	"locations": {func(e *Experiment) float64 { return float64(e.Summary.Locations) }, map[string]float64{"k": 1e3}},
	"mpi":       {func(e *Experiment) float64 { return 100 * e.Summary.MPIShare }, map[string]float64{"%": 1}},
	"time": {
		func(e *Experiment) float64 { return e.Summary.Seconds },
		map[string]float64{"ms": 1e-3, "s": 1, "min": 60, "h": 3600},
	},
	"size": {
		func(e *Experiment) float64 { return float64(e.Bytes) },
		map[string]float64{"b": 1, "k": 1e3, "kb": 1e3, "m": 1e6, "mb": 1e6, "g": 1e9, "gb": 1e9},
	},
}

func parseTerm(field, relation, value string) (filter, error) {
	if number, ok := numbers[field]; ok {
		limit, ok := parseQuantity(value, number.units)
		if !ok {
			return nil, refuse("%s needs a number, as in %[1]s>10", field)
		}
		return func(e *Experiment) bool { return holds(relation, number.of(e) < limit, number.of(e) > limit) }, nil
	}
	equals := func(text string) bool { return strings.EqualFold(text, value) }
	contains := func(text string) bool {
		return relation == "=" && equals(text) || relation == ":" && strings.Contains(strings.ToLower(text), value)
	}
	switch field {
	case "":
		return func(e *Experiment) bool { return strings.Contains(e.searchable, value) || e.ID == value }, nil
	case "date":
		return parseDate(relation, value)
	case "app", "application":
		return func(e *Experiment) bool { return equals(e.Application()) }, nil
	case "owner":
		return func(e *Experiment) bool { return equals(e.Owner) }, nil
	case "tag":
		return func(e *Experiment) bool { return slices.ContainsFunc(e.Tags, equals) }, nil
	case "name":
		return func(e *Experiment) bool { return contains(e.Title) }, nil
	case "folder":
		return func(e *Experiment) bool { return contains(e.Folder) }, nil
	case "hotspot":
		return func(e *Experiment) bool { return contains(e.Summary.HotSpot) }, nil
	case "is":
		return parseKind(value)
	}
	return metadataFilter(field, relation, value, contains), nil
}

// holds reports whether a relation does, for a value that is below or above another, or neither.
func holds(relation string, below, above bool) bool {
	if below || above {
		return below && relation[0] == '<' || above && relation[0] == '>'
	}
	return relation != "<" && relation != ">"
}

func parseQuantity(text string, units map[string]float64) (float64, bool) {
	digits := strings.TrimRight(text, "abcdefghijklmnopqrstuvwxyz%")
	factor, known := units[text[len(digits):]]
	if digits == text {
		factor, known = 1, true
	}
	number, err := strconv.ParseFloat(digits, 64)
	return number * factor, known && err == nil
}

// ParseSize reads a number of bytes, such as 500MB or 20G.
func ParseSize(text string) (int64, bool) {
	bytes, ok := parseQuantity(strings.ToLower(text), numbers["size"].units)
	return int64(bytes), ok && bytes >= 1 && bytes < 1<<60
}

// parseDate takes a year, a month or a day for the whole of it, in the server's time zone.
func parseDate(relation, value string) (filter, error) {
	for layout, length := range map[string][3]int{"2006": {1, 0, 0}, "2006-01": {0, 1, 0}, time.DateOnly: {0, 0, 1}} {
		if from, err := time.ParseInLocation(layout, value, time.Local); err == nil {
			to := from.AddDate(length[0], length[1], length[2])
			return func(e *Experiment) bool { return holds(relation, e.Date.Before(from), !e.Date.Before(to)) }, nil
		}
	}
	return nil, Refusal("date needs a year, a month or a day, as in date>=2026-11")
}

var kinds = []string{"live", "waiting", "killed", "finished", "trace", "unreadable", "uploaded", "streamed", "watched", "demo"}

func parseKind(kind string) (filter, error) {
	if !slices.Contains(kinds, kind) {
		return nil, refuse("after is: comes one of %s", strings.Join(kinds, ", "))
	}
	return func(e *Experiment) bool {
		return States[e.State] == kind || string(e.Origin) == kind ||
			kind == "trace" && e.Trace != "" || kind == "unreadable" && e.Summary.Problem != ""
	}, nil
}

// metadataFilter takes any other field for a key of the run's metadata. The term may also be plain text, like ns::f.
func metadataFilter(field, relation, value string, contains func(string) bool) filter {
	limit, isNumber := parseQuantity(value, nil)
	asTyped := field + relation + value
	var spelling atomic.Value // of the key, as last seen; a look-up is far quicker than going through a map
	spelling.Store(field)
	valueIn := func(metadata map[string]string) (string, bool) {
		if text, ok := metadata[spelling.Load().(string)]; ok {
			return text, true
		}
		for key, text := range metadata {
			if len(key) == len(field) && strings.EqualFold(key, field) {
				spelling.Store(key)
				return text, true
			}
		}
		return "", false
	}
	return func(e *Experiment) bool {
		text, ok := valueIn(e.Summary.Metadata)
		if !ok {
			return strings.Contains(e.searchable, asTyped)
		}
		if isNumber && relation != ":" {
			if number, ok := parseQuantity(text, nil); ok {
				return holds(relation, number < limit, number > limit)
			}
		}
		return contains(text)
	}
}
