package cubepl

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// An Error is a fault in an expression.
type Error struct {
	Metric string // the unique name of the metric that it belongs to
	Part   Part
	// Offset counts bytes from 0 in the text of that part. Line and Column count from 1, the latter in characters.
	Offset, Line, Column int
	Message              string
}

// A Part is one of the texts that define a metric.
type Part string

// The parts. A fault in the name has no position.
const (
	PartName       Part = "name"
	PartExpression Part = "expression"
	PartInit       Part = "init expression"
	PartAggregate  Part = "aggregation expression"
)

func (e *Error) Error() string { return fmt.Sprintf("metric %.80q: %s", e.Metric, e.problem()) }

// problem is the error without the name of the metric.
func (e *Error) problem() string {
	if e.Part == PartName {
		return e.Message
	}
	return fmt.Sprintf("%s, line %d, column %d: %s", e.Part, e.Line, e.Column, e.Message)
}

// A source is the text of one part of a metric.
type source struct {
	metric string
	part   Part
	text   string
}

func (s source) errorAt(offset int, format string, args ...any) *Error {
	before := s.text[:offset]
	return &Error{
		Metric: s.metric, Part: s.part, Offset: offset, Message: fmt.Sprintf(format, args...),
		Line:   1 + strings.Count(before, "\n"),
		Column: 1 + utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]),
	}
}
