// Package report prints an experiment as text: its summary, and its values as a table, CSV or JSON.
package report

import (
	"bufio"
	"encoding/json/jsontext"
	"io"
	"strconv"
	"unicode/utf8"

	"cubist/cube"
	"cubist/cube/text"
)

// Formats lists the ways to print rows.
var Formats = []string{"table", "csv", "json"}

// A sheet writes rows cell by cell. It spends no allocation on a cell, since a dump has millions.
type sheet struct {
	out     *bufio.Writer
	format  string
	columns []column
	line    []byte
	filled  int // cells in the line
	rows    int
	quoted  map[string][]byte
}

type column struct {
	name  string
	width int // in a table; negative aligns left
}

func newSheet(w io.Writer, format string, columns ...column) *sheet {
	s := &sheet{out: bufio.NewWriterSize(w, 1<<16), format: format, columns: columns, quoted: map[string][]byte{}}
	if format == "json" {
		s.line = append(s.line, '[')
		return s
	}
	for _, c := range columns {
		s.text(c.name)
	}
	return s
}

// cell appends what write makes of the line as the next cell, and ends the row after its last.
func (s *sheet) cell(write func(line []byte) []byte) {
	c, last := s.columns[s.filled], s.filled == len(s.columns)-1
	s.line = append(s.line, s.separator()...)
	if s.format == "json" {
		s.line = append(append(append(s.line, '"'), c.name...), `":`...)
	}
	start := len(s.line)
	s.line = write(s.line)
	switch {
	case s.format == "json" && len(s.line) == start:
		s.line = append(s.line, "null"...)
	case s.format == "table":
		s.align(start, c.width, last)
	}
	if s.filled++; !last {
		return
	}
	if s.format == "json" {
		s.line = append(s.line, '}')
	} else {
		s.line = append(s.line, '\n')
	}
	_, _ = s.out.Write(s.line) // close reports the error
	s.line, s.filled, s.rows = s.line[:0], 0, s.rows+1
}

func (s *sheet) separator() string {
	switch {
	case s.filled > 0 && s.format == "table":
		return "  "
	case s.filled > 0:
		return ","
	case s.format != "json":
		return ""
	case s.rows > 0:
		return ",\n{"
	}
	return "\n{"
}

func (s *sheet) align(start, width int, last bool) {
	if len(s.line) == start && width > 0 {
		s.line = append(s.line, '-')
	}
	padding := max(0, max(width, -width)-utf8.RuneCount(s.line[start:]))
	if width < 0 && last {
		return
	}
	end := len(s.line)
	for range padding {
		s.line = append(s.line, ' ')
	}
	if width > 0 {
		copy(s.line[start+padding:], s.line[start:end])
		for i := range padding {
			s.line[start+i] = ' '
		}
	}
}

// maxQuoted bounds the names whose quoted form is remembered.
const maxQuoted = 1 << 16

func (s *sheet) text(value string) { s.indented(value, 0) }

// indented is text that a table shows at a depth.
func (s *sheet) indented(value string, depth int) {
	quoted, ok := s.quoted[value]
	if !ok {
		if quoted = s.quote(value); len(s.quoted) < maxQuoted {
			s.quoted[value] = quoted
		}
	}
	s.cell(func(line []byte) []byte {
		const deepest = 40
		for range min(depth, deepest) {
			line = append(line, "  "...)
		}
		return append(line, quoted...)
	})
}

func (s *sheet) quote(value string) []byte {
	switch s.format {
	case "json":
		quoted, _ := jsontext.AppendQuote(nil, value) // invalid UTF-8 is replaced
		value = string(quoted)                        // the escapes that Terminal adds are those of JSON
	case "csv":
		return []byte(text.CSV(value))
	}
	return []byte(text.Terminal(value))
}

func (s *sheet) integer(n int32) {
	s.cell(func(line []byte) []byte { return strconv.AppendInt(line, int64(n), 10) })
}

func (s *sheet) value(series *cube.Series, i cube.ID) {
	s.cell(func(line []byte) []byte { return series.AppendExact(line, i) })
}

func (s *sheet) close() error {
	if s.format == "json" {
		_, _ = s.out.Write(append(s.line, "\n]\n"...))
	}
	return s.out.Flush()
}
