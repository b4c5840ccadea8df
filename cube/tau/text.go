package tau

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unique"

	"cubist/cube"
	"cubist/cube/internal/markup"
	"cubist/cube/stats"
)

var textMark = []byte(" templated_functions")

// lines steps through a text profile.
type lines struct {
	rest   []byte
	number int
}

func (l *lines) next() (line []byte, ok bool) {
	if len(l.rest) == 0 {
		return nil, false
	}
	line, l.rest, _ = bytes.Cut(l.rest, []byte{'\n'})
	l.number++
	return bytes.TrimSpace(line), true
}

// each calls row for as many lines as a section announced.
func (l *lines) each(count int, what string, row func(line []byte) error) error {
	for i := range count {
		line, ok := l.next()
		if !ok {
			return fmt.Errorf("the file is cut off after %d of its %d %s", i, count, what)
		}
		if err := row(line); err != nil && len(l.rest) == 0 {
			return fmt.Errorf("the file is cut off in line %d", l.number)
		} else if err != nil {
			return fmt.Errorf("line %d: %w", l.number, err)
		}
	}
	return nil
}

// heading splits a line such as "3 userevents".
func heading(line []byte, word string) (count int, rest string, ok bool) {
	digits, rest, found := strings.Cut(string(line), " "+word)
	count, err := strconv.Atoi(digits)
	return count, rest, found && err == nil && count >= 0
}

func parseText(content []byte) (s sheet, err error) {
	l := lines{rest: content}
	line, _ := l.next()
	count, suffix, ok := heading(line, "templated_functions")
	if !ok {
		return s, fmt.Errorf(`a TAU profile starts as in "23 templated_functions", and this file with %.30q`, line)
	}
	if line, ok = l.next(); !ok {
		return s, errors.New("the file is cut off after its first line")
	}
	if bytes.Contains(line, []byte("<metadata")) {
		scanner := markup.NewScanner(content[len(firstLine(content)):]) // metadata may hold line breaks
		scanner.Next()
		if s.metadata = parseMetadata(&scanner); scanner.Err != nil {
			return s, errors.New("the file is cut off or damaged in its metadata")
		}
		l.rest = scanner.Rest()
		l.number = bytes.Count(content[:len(content)-len(l.rest)], []byte{'\n'})
		l.next()
	}
	s.metric = cmp.Or(s.metadata.Get("Metric Name"), metricOf(suffix))

	if err := l.each(count, "timers", func(line []byte) error {
		t, err := parseTimer(line)
		s.timers = append(s.timers, t)
		return err
	}); err != nil {
		return s, err
	}
	s.events, err = l.events()
	return s, err
}

func metricOf(suffix string) string {
	if name, ok := strings.CutPrefix(suffix, "_MULTI_"); ok && name != "" {
		return name
	}
	if suffix == "_hw_counters" {
		return "counter"
	}
	return "TIME"
}

// events reads what follows the timers.
func (l *lines) events() (events []event, err error) {
	line, _ := l.next()
	count, _, ok := heading(line, "aggregates")
	if !ok && len(l.rest) == 0 {
		return nil, errors.New("the file is cut off after its timers")
	} else if !ok {
		return nil, fmt.Errorf("line %d: the timers do not end where the first line says", l.number)
	}
	if err := l.each(count, "aggregates", func([]byte) error { return nil }); err != nil {
		return nil, err
	}
	if line, _ = l.next(); len(line) == 0 {
		return nil, nil
	}
	if count, _, ok = heading(line, "userevents"); !ok {
		return nil, fmt.Errorf("line %d: the file is cut off or damaged before its user events", l.number)
	}
	if bytes.HasPrefix(l.rest, []byte{'#'}) {
		l.next()
	}
	err = l.each(count, "user events", func(line []byte) error {
		name, numbers, err := cutName(line)
		if err != nil {
			return err
		}
		e, err := parseEvent(name, numbers)
		events = append(events, e)
		return err
	})
	return events, err
}

func parseTimer(line []byte) (t timer, err error) {
	const groupMark = ` GROUP="`
	if at := bytes.LastIndex(line, []byte(groupMark)); at >= 0 {
		line, t.groups = line[:at], intern(bytes.TrimSuffix(line[at+len(groupMark):], []byte{'"'}))
	}
	if t.name, line, err = cutName(line); err != nil {
		return t, err
	}
	var children float64
	_, err = parseFinite(line, &t.calls, &children, &t.exclusive, &t.inclusive)
	return t, err
}

// cutName splits a row at its last quote, since those inside the name are not escaped.
func cutName(line []byte) (name string, numbers []byte, err error) {
	end := bytes.LastIndexByte(line, '"')
	if end < 1 || line[0] != '"' {
		return "", nil, fmt.Errorf("a name in quotes is due, not %.30q", line)
	}
	return intern(line[1:end]), line[end+1:], nil
}

// intern keeps one copy of text that every thread repeats.
func intern(text []byte) string { return unique.Make(string(text)).Value() }

func parseEvent(name string, numbers []byte) (e event, err error) {
	e.name = name
	_, err = parseNumbers(numbers, &e.count, &e.max, &e.min, &e.mean, &e.squares)
	return e, err
}

func parseNumbers(text []byte, numbers ...*float64) (rest []byte, err error) {
	for _, number := range numbers {
		var field []byte
		if field, text = markup.Field(text); len(field) == 0 {
			return nil, errors.New("the row has too few numbers")
		}
		var ok bool
		if *number, ok = markup.Number(field); bytes.EqualFold(field, []byte("-nan")) {
			*number = cube.Undefined
		} else if !ok {
			return nil, fmt.Errorf("%.30q is not a number", field)
		}
	}
	return text, nil
}

func parseFinite(text []byte, numbers ...*float64) (rest []byte, err error) {
	rest, err = parseNumbers(text, numbers...)
	for _, number := range numbers {
		if err == nil && !stats.Defined(*number) {
			err = fmt.Errorf("a timer cannot have the value %v", *number)
		}
	}
	return rest, err
}

// parseMetadata consumes a <metadata> element.
func parseMetadata(s *markup.Scanner) (attrs cube.Attrs) {
	s.Children("metadata", func() {
		var attr cube.Attr
		s.Children(string(s.Name), func() {
			switch string(s.Name) {
			case "name":
				attr.Key = unique.Make(s.Text()).Value()
			case "value":
				attr.Value = unique.Make(flatText(s)).Value()
			default:
				s.Skip()
			}
		})
		if attr.Key != "" {
			attrs = append(attrs, attr)
		}
	})
	return attrs
}

// flatText consumes an element and returns its text, or its source if it has elements inside, as structured values do.
func flatText(s *markup.Scanner) string {
	rest := s.Rest()
	if _, tag, _ := bytes.Cut(rest, []byte{'<'}); s.Empty || len(tag) == 0 || tag[0] == '/' || tag[0] == '!' {
		return s.Text()
	}
	s.Skip()
	content := rest[:len(rest)-len(s.Rest())]
	return markup.Decode(content[:max(0, bytes.LastIndexByte(content, '<'))], false)
}
