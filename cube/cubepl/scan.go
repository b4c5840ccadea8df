package cubepl

import (
	"strconv"
	"strings"
)

// A scanner steps through the text of an expression. It always stands at the start of a token.
//
// The first error sticks and ends the input, so callers check once.
type scanner struct {
	source
	at  int
	err *Error
}

func (s *scanner) failAt(offset int, format string, args ...any) {
	if s.err == nil {
		s.err = s.errorAt(offset, format, args...)
	}
	s.at = len(s.text)
}

// expected fails with what should stand here, and what does.
func (s *scanner) expected(what string) {
	found := s.peek(isWord)
	if found == "" && s.rest() != "" {
		found = string([]rune(s.rest()[:min(4, len(s.rest()))])[0])
	}
	if found == "" {
		s.failAt(s.at, "expected %s, but the text ends here", what)
	} else {
		s.failAt(s.at, "expected %s, but found %.40q", what, found)
	}
}

func (s *scanner) rest() string { return s.text[s.at:] }

// advance passes n bytes, and the space and comments behind them.
func (s *scanner) advance(n int) {
	for s.at += n; s.at < len(s.text); {
		if s.text[s.at] <= ' ' {
			s.at++
		} else if strings.HasPrefix(s.rest(), "//") {
			comment, _, _ := strings.Cut(s.rest(), "\n")
			s.at += len(comment)
		} else {
			return
		}
	}
}

// sees reports whether a token comes next. A keyword must be a whole word, unless it is a prefix that ends in "::".
func (s *scanner) sees(token string) bool {
	after, ok := strings.CutPrefix(s.rest(), token)
	return ok && (after == "" || !isWord(token[len(token)-1]) || !isWord(after[0]))
}

func (s *scanner) accept(token string) bool {
	if !s.sees(token) {
		return false
	}
	s.advance(len(token))
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.expected(strconv.Quote(token))
	}
}

func isDigit(c byte) bool  { return c >= '0' && c <= '9' || c == '.' }
func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isWord(c byte) bool   { return isLetter(c) || c >= '0' && c <= '9' || c == '_' }

func isVariableName(c byte) bool { return isWord(c) || c == ':' || c == '#' || c == '-' }

// isMetricName admits "-" and "." beyond CubePL, so that counters such as cache-misses can be named.
func isMetricName(c byte) bool { return isWord(c) || strings.IndexByte(":=-.", c) >= 0 }

func (s *scanner) peek(allowed func(byte) bool) string {
	end := s.at
	for end < len(s.text) && allowed(s.text[end]) {
		end++
	}
	return s.text[s.at:end]
}

func (s *scanner) name(what string, allowed func(byte) bool) string {
	name := s.peek(allowed)
	if name == "" {
		s.expected(what)
	}
	s.advance(len(name))
	return name
}

func (s *scanner) number() float64 {
	digits := s.peek(isDigit)
	number, err := strconv.ParseFloat(digits, 64)
	switch after := s.rest()[len(digits):]; {
	case err != nil:
		s.failAt(s.at, "%.40q is not a number", digits)
	case len(after) > 1 && after[0]|0x20 == 'e' && (isDigit(after[1]) || after[1] == '-' || after[1] == '+'):
		s.failAt(s.at, "numbers have no exponent form; write 1e6 as 10^6")
	default:
		s.advance(len(digits))
	}
	return number
}

var escapes = strings.NewReplacer(`\"`, `"`, `\t`, "\t", `\n`, "\n")

func (s *scanner) quoted() string {
	if !s.sees(`"`) {
		s.expected("text in double quotes")
		return ""
	}
	return escapes.Replace(s.delimited("the text has no closing quote"))
}

// delimited returns what lies between the current byte and the next like it that no backslash precedes.
func (s *scanner) delimited(unclosed string) string {
	rest := s.rest()
	for i := 1; i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			s.advance(i + 1)
			return rest[1:i]
		}
	}
	s.failAt(s.at, "%s", unclosed)
	return ""
}
