package cubex

import (
	"bytes"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

// A scanner steps through the tags of an anchor. encoding/xml cannot: real anchors hold raw bytes, bare ampersands,
// unquoted attributes and expressions with "<" in them. Nothing that it returns as a string refers to the input.
//
// The first error sticks and ends the input, so callers check once.
type scanner struct {
	input []byte
	at    int
	err   error

	name       []byte // of the current tag
	attributes []byte
	closing    bool // </name>
	empty      bool // <name/>
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		line := 1 + bytes.Count(s.input[:s.at], []byte{'\n'})
		s.err = fmt.Errorf("line %d: %s", line, fmt.Sprintf(format, args...))
	}
	s.at = len(s.input)
}

// skipPast moves behind the next mark, and returns what lay before it.
func (s *scanner) skipPast(mark string) []byte {
	before, after, ok := bytes.Cut(s.input[s.at:], []byte(mark))
	if !ok {
		s.fail("the text ends where %q is still due", mark)
		return nil
	}
	s.at = len(s.input) - len(after)
	return before
}

// next moves to the next tag, and reports whether there is one.
func (s *scanner) next() bool {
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

func (s *scanner) tag() bool {
	in, at := s.input, s.at
	if s.closing = in[at] == '/'; s.closing {
		at++
	}
	start := at
	for at < len(in) && in[at] > '>' || at < len(in) && in[at] >= '0' && in[at] <= ':' {
		at++
	}
	s.name, start = in[start:at], at
	for ; at < len(in) && in[at] != '>'; at++ {
		if quote := in[at]; quote == '"' || quote == '\'' {
			for at++; at < len(in) && in[at] != quote; {
				at++
			}
		}
	}
	if at >= len(in) {
		s.fail("the text ends inside the tag <%.40s", s.name)
		return false
	}
	s.attributes, s.empty, s.at = in[start:at], in[at-1] == '/', at+1
	return true
}

// child moves to the next start tag inside the named element. At that element's end it returns false.
func (s *scanner) child(parent string) bool {
	switch {
	case !s.next():
		s.fail("the text ends inside <%s>", parent)
	case !s.closing:
		return true
	case string(s.name) != parent:
		s.fail("</%.40s> stands where </%s> is due", s.name, parent)
	}
	return false
}

// children calls visit at each start tag inside the current element. visit consumes that child.
func (s *scanner) children(parent string, visit func()) {
	if s.empty {
		return
	}
	for s.child(parent) {
		visit()
	}
}

// skip consumes the current element.
func (s *scanner) skip() {
	if s.empty {
		return
	}
	for depth := 1; depth > 0; {
		switch {
		case !s.next():
			s.fail("the text ends inside an element")
			return
		case s.closing:
			depth--
		case !s.empty:
			depth++
		}
	}
}

// raw consumes the current element, and returns its content up to the first end tag, undecoded.
func (s *scanner) raw() []byte {
	if s.empty {
		return nil
	}
	in, start, name := s.input, s.at, s.name
	for at := start; ; at++ {
		for at < len(in) && in[at] != '<' {
			at++
		}
		switch rest := in[min(at, len(in)):]; {
		case len(rest) < 2:
			s.fail("the text ends inside <%.40s>", name)
			return nil
		case rest[1] == '/':
			if end := 2 + len(name); len(rest) > end && rest[end] == '>' && string(rest[2:end]) == string(name) {
				s.at = at + end + 1
			} else if s.at = at; s.next() && string(s.name) != string(name) {
				s.fail("</%.40s> stands where </%.40s> is due", s.name, name)
			}
			return in[start:at]
		case rest[1] == '!' && bytes.HasPrefix(rest, []byte(cdataStart)):
			s.at = at
			s.skipPast(cdataEnd)
			at = s.at - 1
		}
	}
}

// text consumes the current element, and returns its content.
func (s *scanner) text() string { return decode(s.raw(), false) }

// code is text for an expression, which keeps its lines.
func (s *scanner) code() string { return strings.TrimSpace(decode(s.raw(), true)) }

// eachAttribute calls visit with the name and the undecoded value of each attribute of the current tag.
func (s *scanner) eachAttribute(visit func(name, value []byte)) {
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

// attribute returns the value of an attribute of the current tag, or "".
func (s *scanner) attribute(wanted string) (text string) {
	s.eachAttribute(func(name, value []byte) {
		if string(name) == wanted {
			text = decode(value, false)
		}
	})
	return text
}

// id returns the number in the id attribute of the current tag, which may be spelled Id.
func (s *scanner) id() int32 {
	id := int32(-1)
	s.eachAttribute(func(name, value []byte) {
		if string(name) == "Id" || string(name) == "id" {
			id = s.integer(value)
		}
	})
	if id < 0 {
		s.fail("<%.40s> has no id", s.name)
	}
	return id
}

func (s *scanner) integer(text []byte) int32 {
	var n int32
	for i, digit := range text {
		if digit < '0' || digit > '9' || i > 8 {
			return s.unusualInteger(text)
		}
		n = n*10 + int32(digit-'0')
	}
	return n
}

func (s *scanner) unusualInteger(text []byte) int32 {
	n, err := strconv.ParseInt(string(bytes.TrimSpace(text)), 10, 64)
	if n == math.MaxUint32 { // how unsigned writers spell -1
		return -1
	}
	if err != nil || n != int64(int32(n)) {
		s.fail("%.40q in <%.40s> is not a whole number below 2^31", text, s.name)
	}
	return int32(n)
}

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

var (
	markup = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<!\[CDATA\[.*?\]\]>|&#(?:\d{1,7}|x[[:xdigit:]]{1,6});|&(?:amp|lt|gt|apos|quot);`)
	})
	lineBreaks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\r\n]+`) })
	entities   = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&apos;", "'", "&quot;", `"`)
)

// decode resolves escapes. Bytes that are not UTF-8 are read as Latin-1, which is what compilers pass through.
func decode(raw []byte, keepLines bool) string {
	text := string(raw)
	if !utf8.ValidString(text) {
		runes := make([]rune, len(raw))
		for i, b := range raw {
			runes[i] = rune(b)
		}
		text = string(runes)
	}
	if strings.IndexByte(text, '\n') >= 0 {
		if keepLines {
			text = strings.ReplaceAll(text, "\r\n", "\n")
		} else {
			text = lineBreaks().ReplaceAllString(text, " ")
		}
	}
	switch {
	case strings.Contains(text, "&#") || strings.Contains(text, cdataStart):
		return markup().ReplaceAllStringFunc(text, resolve)
	case strings.IndexByte(text, '&') >= 0:
		return entities.Replace(text)
	}
	return text
}

func resolve(markup string) string {
	if content, ok := strings.CutPrefix(markup, cdataStart); ok {
		return strings.TrimSuffix(content, cdataEnd)
	}
	digits, ok := strings.CutPrefix(strings.TrimSuffix(markup, ";"), "&#")
	if !ok {
		return entities.Replace(markup)
	}
	base := 10
	if digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	code, _ := strconv.ParseInt(digits, base, 32) // the pattern admits only digits
	return string(rune(code))
}
