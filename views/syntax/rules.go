package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/chroma/v2"
)

// The engine tries a language's rules in turn at every token, so rules are few and words are looked up in a map.
// A string or comment that is never closed still matches, so broken text is not scanned again and again.

const (
	wordPattern = `[\p{L}_][\w$]*`
	// plainPattern takes blanks and punctuation that start no token, and stops where a line starts.
	plainPattern = plainClass + `+\n?|\n`
	plainClass   = `[ \t()\[\]{},;:=+\-*<>&|%^~?]`
	plainBytes   = " \t()[]{},;:=+-*<>&|%^~?\n"
)

func newLexer(rules ...chroma.Rule) chroma.Lexer {
	return chroma.MustNewLexer(nil, func() chroma.Rules { return chroma.Rules{"root": rules} })
}

func rule(pattern string, emitter chroma.Emitter) chroma.Rule {
	return chroma.Rule{Pattern: pattern, Type: emitter}
}

// ruleWithTail also takes the plain text after a word or number. Each match costs the engine about two microseconds,
// and this halves their number.
func ruleWithTail(pattern string, typeOf func(token string, before, after []rune) chroma.TokenType) chroma.Rule {
	emit := func(groups []string, state *chroma.LexerState) chroma.Iterator {
		token := strings.TrimRight(groups[0], plainBytes)
		tail := groups[0][len(token):]
		end := state.Pos - len(tail)
		tokenType := typeOf(token, state.Text[:end-utf8.RuneCountInString(token)], state.Text[end:])
		return chroma.Literator(chroma.Token{Type: tokenType, Value: token}, chroma.Token{Type: chroma.Text, Value: tail})
	}
	return rule(`(?:`+pattern+`)`+plainClass+`*\n?`, chroma.EmitterFunc(emit))
}

func numberRule(pattern string) chroma.Rule {
	return ruleWithTail(pattern, func(string, []rune, []rune) chroma.TokenType { return chroma.Number })
}

func wordRule(words vocabulary) chroma.Rule { return ruleWithTail(wordPattern, words.typeOf) }

// A vocabulary gives each word its class.
type vocabulary struct {
	reserved   map[string]chroma.TokenType
	ignoreCase bool
	// isFunction judges a word that is not reserved by the text around it.
	isFunction func(before, after []rune) bool
}

func reserve(keywords, types string) map[string]chroma.TokenType {
	reserved := make(map[string]chroma.TokenType)
	for word := range strings.FieldsSeq(keywords) {
		reserved[word] = chroma.Keyword
	}
	for word := range strings.FieldsSeq(types) {
		reserved[word] = chroma.KeywordType
	}
	return reserved
}

func (v vocabulary) typeOf(word string, before, after []rune) chroma.TokenType {
	if v.ignoreCase {
		word = strings.ToLower(word)
	}
	if tokenType, ok := v.reserved[word]; ok {
		return tokenType
	}
	if v.isFunction(before, after) {
		return chroma.NameFunction
	}
	return chroma.Name
}

func precedesParenthesis(_, after []rune) bool {
	for _, r := range after {
		if r != ' ' {
			return r == '('
		}
	}
	return false
}
