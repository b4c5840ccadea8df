package syntax

import (
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
)

const (
	fortranKeywords = `abstract allocatable allocate associate attributes backspace bind block call case class close
		codimension common concurrent contains contiguous continue critical cycle data deallocate default deferred
		dimension do elemental else elseif elsewhere end enddo endfunction endif endinterface endmodule endprogram
		endselect endsubroutine endtype endwhere entry enum enumerator equivalence error exit extends external final forall
		format function generic go goto if implicit import impure in include inout inquire intent interface intrinsic module
		namelist none nopass nullify only open operator optional out parameter pass pointer print private procedure program
		protected public pure read recursive result return rewind save select sequence stop submodule subroutine sync
		target then type use value volatile where while write`
	fortranTypes = `character complex double doubleprecision integer logical precision real`

	// OpenMP, OpenACC and compilers' own directives, and OpenMP's conditional lines, after the comment character.
	sentinelPattern = `(?i:\$(?:omp|acc|cuf|[ \t&])|(?:dir|dec|gcc)\$).*`
)

var (
	freeFortranLexer  = sync.OnceValue(func() chroma.Lexer { return newLexer(fortranRules()...) })
	fixedFortranLexer = sync.OnceValue(func() chroma.Lexer {
		return newLexer(append([]chroma.Rule{
			rule(`^[cC*]`+sentinelPattern, chroma.CommentPreproc),
			rule(`^[cC*].*`, chroma.Comment),
			// Any mark in column 6 continues the line before, even a quote or an exclamation mark.
			rule(`^ {5}\S`, chroma.Text),
		}, fortranRules()...)...)
	})
)

func fortranRules() []chroma.Rule {
	return []chroma.Rule{
		rule(`^[ \t]*(?:!`+sentinelPattern+`|#(?>[^\n\\]+|\\[\s\S])*)`, chroma.CommentPreproc),
		wordRule(vocabulary{
			reserved:   reserve(fortranKeywords, fortranTypes),
			ignoreCase: true,
			isFunction: followsProcedureKeyword,
		}),
		// The dot in 1.eq.n belongs to the operator.
		numberRule(`(?:[0-9]+(?:\.(?![a-zA-Z]{2,5}\.)[0-9]*)?|\.[0-9]+)(?:[deqDEQ][+-]?[0-9]+)?(?:_\w+)?`),
		rule(plainPattern, chroma.Text),
		rule(`!.*`, chroma.Comment),
		rule(`'(?>[^'&\n]+|&[ \t]*\n|&)*'?|"(?>[^"&\n]+|&[ \t]*\n|&)*"?`, chroma.String),
		rule(`\.[a-zA-Z]+\.`, chroma.Keyword),
	}
}

// followsProcedureKeyword goes by the word before, since a parenthesis after a Fortran name may index an array.
func followsProcedureKeyword(before, _ []rune) bool {
	end := len(before)
	for end > 0 && before[end-1] == ' ' {
		end--
	}
	if end == len(before) {
		return false
	}
	start := end
	for start > 0 && !strings.ContainsRune(" \t\n;)", before[start-1]) {
		start--
	}
	return slices.Contains([]string{"call", "subroutine", "function", "program"}, strings.ToLower(string(before[start:end])))
}
