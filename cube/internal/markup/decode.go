package markup

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"
)

const cdataStart, cdataEnd = "<![CDATA[", "]]>"

var (
	escapes = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)<!\[CDATA\[.*?\]\]>|&#(?:\d{1,7}|x[[:xdigit:]]{1,6});|&(?:amp|lt|gt|apos|quot);`)
	})
	lineBreaks = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\r\n]+`) })
	entities   = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&apos;", "'", "&quot;", `"`)
)

// Unicode returns text as UTF-8. Other bytes are read as Latin-1, which is what compilers pass through.
func Unicode(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	runes := make([]rune, len(text))
	for i := range runes {
		runes[i] = rune(text[i])
	}
	return string(runes)
}

// Decode resolves escapes, and returns [Unicode].
func Decode(raw []byte, keepLines bool) string {
	text := Unicode(string(raw))
	if strings.IndexByte(text, '\n') >= 0 {
		if keepLines {
			text = strings.ReplaceAll(text, "\r\n", "\n")
		} else {
			text = lineBreaks().ReplaceAllString(text, " ")
		}
	}
	switch {
	case strings.Contains(text, "&#") || strings.Contains(text, cdataStart):
		return escapes().ReplaceAllStringFunc(text, resolve)
	case strings.IndexByte(text, '&') >= 0:
		return entities.Replace(text)
	}
	return text
}

func resolve(escape string) string {
	if content, ok := strings.CutPrefix(escape, cdataStart); ok {
		return strings.TrimSuffix(content, cdataEnd)
	}
	digits, ok := strings.CutPrefix(strings.TrimSuffix(escape, ";"), "&#")
	if !ok {
		return entities.Replace(escape)
	}
	base := 10
	if digits[0] == 'x' {
		digits, base = digits[1:], 16
	}
	code, _ := strconv.ParseInt(digits, base, 32) // the pattern admits only digits
	return string(rune(code))
}

// Field cuts the first word off text. It is empty only if nothing but white space is left.
func Field(text []byte) (field, rest []byte) {
	start := 0
	for start < len(text) && text[start] <= ' ' {
		start++
	}
	end := start
	for end < len(text) && text[end] > ' ' {
		end++
	}
	return text[start:end], text[end:]
}

// Number parses a decimal number.
func Number(field []byte) (v float64, ok bool) {
	const exactDigits = 15
	whole := len(field) > 0 && len(field) <= exactDigits
	for i := 0; whole && i < len(field); i++ {
		v, whole = v*10+float64(field[i]-'0'), field[i]-'0' <= 9
	}
	if whole {
		return v, true
	}
	v, err := strconv.ParseFloat(string(field), 64)
	return v, err == nil
}
