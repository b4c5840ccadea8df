// Package markup reads the almost-XML of CUBE and TAU. encoding/xml cannot: real files hold raw bytes, bare ampersands,
// unquoted attributes and expressions with "<" in them.
package markup

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A Scanner steps through tags. Nothing that it returns as a string refers to the input.
//
// The first error sticks and ends the input, so callers check once.
type Scanner struct {
	Err error

	Name    []byte // of the current tag
	Closing bool   // </name>
	Empty   bool   // <name/>

	attributes []byte
	input      []byte
	at         int
}

// NewScanner returns a scanner that stands before the first tag.
func NewScanner(input []byte) Scanner { return Scanner{input: input} }

// Fail ends the input with an error that gives the line.
func (s *Scanner) Fail(format string, args ...any) {
	if s.Err == nil {
		line := 1 + bytes.Count(s.input[:s.at], []byte{'\n'})
		s.Err = fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
	}
	s.at = len(s.input)
}

// Rest returns the input that is still to be read.
func (s *Scanner) Rest() []byte { return s.input[s.at:] }

// Match moves past white space and then the given pieces of text with a whole number between each two, if that is what
// comes next. It is the quick way through an element that comes a million times in one spelling.
func (s *Scanner) Match(numbers []int32, pieces ...string) bool {
	const maxDigits = 9
	rest := s.Rest()
	for len(rest) > 0 && rest[0] <= ' ' {
		rest = rest[1:]
	}
	for i, piece := range pieces {
		if i > 0 {
			n, digits := int32(0), 0
			for ; digits < min(len(rest), maxDigits) && rest[digits]-'0' <= 9; digits++ {
				n = n*10 + int32(rest[digits]-'0')
			}
			if numbers[i-1], rest = n, rest[digits:]; digits == 0 {
				return false
			}
		}
		if len(rest) < len(piece) || string(rest[:len(piece)]) != piece {
			return false
		}
		rest = rest[len(piece):]
	}
	s.at = len(s.input) - len(rest)
	return true
}

// skipPast moves behind the next mark.
func (s *Scanner) skipPast(mark string) {
	_, after, ok := bytes.Cut(s.Rest(), []byte(mark))
	if !ok {
		s.Fail("the text ends where %q is still due", mark)
	}
	s.at = len(s.input) - len(after)
}

// Next moves to the next tag, and reports whether there is one.
func (s *Scanner) Next() bool {
	in := s.input
	for {
		at := s.at
		for at < len(in) && in[at] != '<' {
			at++
		}
		if at+1 >= len(in) {
			s.at = len(in)
			return false
		}
		s.at = at + 1
		switch in[s.at] {
		case '?':
			s.skipPast(">")
		case '!':
			if bytes.HasPrefix(in[s.at:], []byte("!--")) {
				s.skipPast("-->")
			} else {
				s.skipPast(">")
			}
		default:
			return s.tag()
		}
	}
}

func (s *Scanner) tag() bool {
	in, at := s.input, s.at
	if s.Closing = in[at] == '/'; s.Closing {
		at++
	}
	start := at
	for at < len(in) && in[at] > '>' || at < len(in) && in[at] >= '0' && in[at] <= ':' {
		at++
	}
	s.Name, start = in[start:at], at
	for ; at < len(in) && in[at] != '>'; at++ {
		if quote := in[at]; quote == '"' || quote == '\'' {
			for at++; at < len(in) && in[at] != quote; {
				at++
			}
		}
	}
	if at >= len(in) {
		s.Fail("the text ends inside the tag <%.40s", s.Name)
		return false
	}
	s.attributes, s.Empty, s.at = in[start:at], in[at-1] == '/', at+1
	return true
}

// Child moves to the next start tag inside the named element. At that element's end it returns false.
func (s *Scanner) Child(parent string) bool {
	switch {
	case !s.Next():
		s.Fail("the text ends inside <%s>", parent)
	case !s.Closing:
		return true
	case string(s.Name) != parent:
		s.Fail("</%.40s> stands where </%s> is due", s.Name, parent)
	}
	return false
}

// Children calls visit at each start tag inside the current element. visit consumes that child.
func (s *Scanner) Children(parent string, visit func()) {
	if s.Empty {
		return
	}
	for s.Child(parent) {
		visit()
	}
}

// Skip consumes the current element.
func (s *Scanner) Skip() {
	if s.Empty {
		return
	}
	for depth := 1; depth > 0; {
		switch {
		case !s.Next():
			s.Fail("the text ends inside an element")
			return
		case s.Closing:
			depth--
		case !s.Empty:
			depth++
		}
	}
}

// Raw consumes the current element, and returns its content up to the first end tag, undecoded.
func (s *Scanner) Raw() []byte {
	if s.Empty {
		return nil
	}
	in, start, name := s.input, s.at, s.Name
	for at := start; ; at++ {
		for at < len(in) && in[at] != '<' {
			at++
		}
		switch rest := in[min(at, len(in)):]; {
		case len(rest) < 2:
			s.Fail("the text ends inside <%.40s>", name)
			return nil
		case rest[1] == '/':
			if end := 2 + len(name); len(rest) > end && rest[end] == '>' && string(rest[2:end]) == string(name) {
				s.at = at + end + 1
			} else if s.at = at; s.Next() && string(s.Name) != string(name) {
				s.Fail("</%.40s> stands where </%.40s> is due", s.Name, name)
			}
			return in[start:at]
		case rest[1] == '!' && bytes.HasPrefix(rest, []byte(cdataStart)):
			s.at = at
			s.skipPast(cdataEnd)
			at = s.at - 1
		}
	}
}

// Text consumes the current element, and returns its content.
func (s *Scanner) Text() string { return Decode(s.Raw(), false) }

// Code is text for an expression, which keeps its lines.
func (s *Scanner) Code() string { return strings.TrimSpace(Decode(s.Raw(), true)) }

// EachAttribute calls visit with the name and the undecoded value of each attribute of the current tag.
func (s *Scanner) EachAttribute(visit func(name, value []byte)) {
	in := s.attributes
	for at := 0; ; at++ {
		for at < len(in) && in[at] <= ' ' {
			at++
		}
		start := at
		for at < len(in) && in[at] != '=' && in[at] > ' ' {
			at++
		}
		name := in[start:at]
		for at < len(in) && (in[at] == '=' || in[at] <= ' ') {
			at++
		}
		if at >= len(in) {
			return
		}
		end := byte(' ')
		if in[at] == '"' || in[at] == '\'' {
			end = in[at]
			at++
		}
		for start = at; at < len(in) && in[at] != end; {
			at++
		}
		visit(name, in[start:at])
	}
}

// Attribute returns the value of an attribute of the current tag, or "".
func (s *Scanner) Attribute(wanted string) (text string) {
	s.EachAttribute(func(name, value []byte) {
		if string(name) == wanted {
			text = Decode(value, false)
		}
	})
	return text
}

// Integer parses a number in the current element. Empty text is 0.
func (s *Scanner) Integer(text []byte) int32 {
	var n int32
	for i, digit := range text {
		if digit < '0' || digit > '9' || i > 8 {
			return s.unusualInteger(text)
		}
		n = n*10 + int32(digit-'0')
	}
	return n
}

func (s *Scanner) unusualInteger(text []byte) int32 {
	n, err := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64)
	if n == math.MaxUint32 { // how unsigned writers spell -1
		return -1
	}
	if err != nil || n != int64(int32(n)) {
		s.Fail("%.40q in <%.40s> is not a whole number below 2^31", text, s.Name)
	}
	return int32(n)
}
