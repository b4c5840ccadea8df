// Package text turns names and numbers into what people read. Names come from untrusted files, and stay text.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Terminal escapes the characters that a terminal would obey instead of print, and replaces invalid bytes.
func Terminal(s string) string {
	if !strings.ContainsFunc(s, isCommand) && utf8.ValidString(s) {
		return s
	}
	var escaped strings.Builder
	for _, r := range s {
		if isCommand(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func isCommand(r rune) bool {
	return r < ' ' || r >= 0x7f && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r))
}

// Cell is [Terminal] for a spreadsheet, which would run a name that starts like a formula.
func Cell(s string) string {
	s = Terminal(s)
	if trimmed := strings.TrimLeft(s, " "); trimmed != "" && strings.IndexByte("=+-@", trimmed[0]) >= 0 {
		return "'" + s
	}
	return s
}

// CSV returns the field for a name: [Cell], quoted if a reader might split it.
func CSV(s string) string {
	if s = Cell(s); strings.ContainsAny(s, `,";`) {
		return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	}
	return s
}

// Count writes a number of things, as in "1 process" and "4,096 processes".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return Whole(n) + " " + many
}

// Whole writes a whole number with its thousands separated.
func Whole(n int) string { return Grouped(fmt.Sprint(n)) }

// Grouped separates the thousands of a number's whole part.
func Grouped(number string) string {
	start := len(number) - len(strings.TrimLeft(number, "-"))
	end := len(number) - len(strings.TrimLeft(number[start:], "0123456789"))
	for at := end - 3; at > start; at -= 3 {
		number = number[:at] + "," + number[at:]
	}
	return number
}
