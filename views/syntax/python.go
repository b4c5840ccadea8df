package syntax

import (
	"sync"

	"github.com/alecthomas/chroma/v2"
)

const (
	pythonKeywords = `False None True and as assert async await break class continue def del elif else except finally for
		from global if import in is lambda nonlocal not or pass raise return try while with yield`
	pythonTypes = `bool bytes complex dict float frozenset int list object set str tuple`
)

var pythonLexer = sync.OnceValue(func() chroma.Lexer {
	return newLexer(
		rule(`^[ \t]*@[\w.]+`, chroma.CommentPreproc),
		rule(`[bfrtuBFRTU]{0,2}(?:`+pythonString(`"`)+`|`+pythonString(`'`)+`)`, chroma.String),
		wordRule(vocabulary{reserved: reserve(pythonKeywords, pythonTypes), isFunction: precedesParenthesis}),
		numberRule(`0[xX]\w*|\.?[0-9](?>[eE][+-][0-9]|[\w.]){0,200}`),
		rule(plainPattern, chroma.Text),
		rule(`#.*`, chroma.Comment),
	)
})

// pythonString matches a string between three of the quotes, or else between single ones.
func pythonString(quote string) string {
	triple := quote + quote + quote
	return triple + `(?>[^\\` + quote + `]+|\\[\s\S]|(?!` + triple + `)` + quote + `)*(?:` + triple + `)?|` +
		quote + `(?>[^\\\n` + quote + `]+|\\[\s\S])*` + quote + `?`
}
