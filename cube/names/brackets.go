package names

import "strings"

// operatorSymbols lists each symbol before its own prefixes.
var operatorSymbols = []string{
	"<=>", "<<=", ">>=", "->*", "()", "[]", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "++", "--", "->",
	"+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<", ">", "+", "-", "*", "/", "%", "&", "|", "^", "~", "!", "=", ",",
}

// operatorSymbol returns the C++ operator that text starts with, or "".
func operatorSymbol(text string) string {
	for _, symbol := range operatorSymbols {
		if strings.HasPrefix(text, symbol) {
			return symbol
		}
	}
	return ""
}

// closingBracket returns the index of the bracket that closes text[0], or -1.
// Angle brackets count only outside all others, because there they may be comparisons.
func closingBracket(text string) int {
	angles, others := 0, 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '(', '[', '{':
			others++
		case ')', ']', '}':
			others--
		case '<', '>':
			switch {
			case others > 0:
			case strings.HasSuffix(text[:i], "operator"):
				i += len(operatorSymbol(text[i:])) - 1
			case c == '<' && strings.HasSuffix(text[:i], ")"): // The demangler writes (a)<(b) and (a)<<(b).
				i += len(operatorSymbol(text[i:])) - 1
			case isComparisonOrArrow(text, i):
			case c == '<':
				angles++
			default:
				angles--
			}
		}
		if angles == 0 && others == 0 {
			return i
		}
	}
	return -1
}

func isComparisonOrArrow(text string, i int) bool {
	return i > 0 && (strings.HasPrefix(text[i+1:], "=") || strings.HasPrefix(text[i-1:], "->") ||
		strings.HasPrefix(text[i-1:], " < "))
}
