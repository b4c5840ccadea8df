// Package report prints an experiment as text: its summary, and its values as a table, CSV or JSON.
package report

import (
	"encoding/json/jsontext"
	"io"
	"strconv"
	"unicode/utf8"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/text"
)

// Formats lists the ways to print rows.
var Formats = []string{"table", "csv", "json"}

type format uint8

// In the order of [Formats].
const (
	tableFormat format = iota
	csvFormat
	jsonFormat
)

type column struct {
	name  string
	width int // in a table; negative aligns left
}

// A sheet prints rows. It prints nothing before the first is ready, so that an early error leaves no output.
type sheet struct {
	out     io.Writer
	format  format
	columns []column
	started bool
}

// rows calls row for each of n items on all cores, and prints in order what it adds to the page.
func (s *sheet) rows(n int, row func(p *page, item int)) error {
	const pageRows, rowBytes = 2048, 200
	return arrow.Pipeline((n+pageRows-1)/pageRows, pageRows*rowBytes, func(number int, p *page) error {
		p.sheet, p.content = s, p.content[:0]
		for item := number * pageRows; item < min(n, (number+1)*pageRows); item++ {
			row(p, item)
		}
		return nil
	}, func(p *page) error {
		if len(p.content) == 0 {
			return nil
		}
		return s.print(p.content)
	})
}

func (s *sheet) print(content []byte) error {
	if !s.started {
		start := page{sheet: s}
		if s.started = true; s.format == jsonFormat {
			start.content, content = []byte{'['}, content[min(len(content), len(",")):]
		} else {
			for _, c := range s.columns {
				start.text(c.name)
			}
		}
		content = append(start.content, content...)
	}
	_, err := s.out.Write(content)
	return err
}

func (s *sheet) close() error {
	if err := s.print(nil); err != nil || s.format != jsonFormat {
		return err
	}
	return s.print([]byte("\n]\n"))
}

// A page collects rows cell by cell. It spends no allocation on a cell, since a dump has millions.
type page struct {
	sheet   *sheet
	content []byte
	filled  int // cells in the last row
	quoted  map[string]string
}

// begin starts a cell, and returns where its content goes.
func (p *page) begin() int {
	switch format := p.sheet.format; {
	case format == jsonFormat:
		if p.content = append(p.content, ','); p.filled == 0 {
			p.content = append(p.content, "\n{"...)
		}
		p.content = append(append(append(p.content, '"'), p.sheet.columns[p.filled].name...), `":`...)
	case p.filled == 0:
	case format == tableFormat:
		p.content = append(p.content, "  "...)
	default:
		p.content = append(p.content, ',')
	}
	return len(p.content)
}

// end completes a cell, and the row after its last.
func (p *page) end(start int) {
	format, last := p.sheet.format, p.filled == len(p.sheet.columns)-1
	switch {
	case format == jsonFormat && len(p.content) == start:
		p.content = append(p.content, "null"...)
	case format == tableFormat:
		p.align(start, p.sheet.columns[p.filled].width, last)
	}
	switch {
	case !last:
		p.filled++
	case format == jsonFormat:
		p.content, p.filled = append(p.content, '}'), 0
	default:
		p.content, p.filled = append(p.content, '\n'), 0
	}
}

func (p *page) align(start, width int, last bool) {
	if width < 0 && last {
		return
	}
	if len(p.content) == start && width > 0 {
		p.content = append(p.content, '-')
	}
	end, padding := len(p.content), max(0, max(width, -width)-utf8.RuneCount(p.content[start:]))
	if p.spaces(padding); width > 0 {
		copy(p.content[start+padding:], p.content[start:end])
		copy(p.content[start:start+padding], blanks)
	}
}

// blanks is wider than any column of numbers.
const blanks = "                                        "

func (p *page) spaces(n int) {
	for ; n > 0; n -= len(blanks) {
		p.content = append(p.content, blanks[:min(n, len(blanks))]...)
	}
}

func (p *page) text(value string) { p.indented(value, 0) }

// indented is text that a table shows at a depth.
func (p *page) indented(value string, depth int) {
	const maxQuoted, deepest = 1 << 14, 40
	quoted, ok := p.quoted[value]
	if !ok {
		if p.quoted == nil {
			p.quoted = map[string]string{}
		}
		if quoted = p.sheet.format.quote(value); len(p.quoted) < maxQuoted {
			p.quoted[value] = quoted
		}
	}
	start := p.begin()
	p.spaces(2 * min(depth, deepest))
	p.content = append(p.content, quoted...)
	p.end(start)
}

func (f format) quote(value string) string {
	switch f {
	case jsonFormat:
		quoted, _ := jsontext.AppendQuote(nil, value) // invalid UTF-8 is replaced
		value = string(quoted)                        // the escapes that Terminal adds are those of JSON
	case csvFormat:
		return text.CSV(value)
	}
	return text.Terminal(value)
}

func (p *page) integer(n int32) {
	start := p.begin()
	p.content = strconv.AppendInt(p.content, int64(n), 10)
	p.end(start)
}

func (p *page) value(series *cube.Series, i cube.ID) {
	start := p.begin()
	p.content = series.AppendExact(p.content, i)
	p.end(start)
}
