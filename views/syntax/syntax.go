// Package syntax colours C, C++, CUDA, Fortran and Python source text.
//
// It runs rules of its own on chroma's engine. Importing chroma's lexers would add some 15 ms to every start of the
// program, because that package reads the headers of all its languages when it is initialized.
package syntax

import (
	"path"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
)

// timeLimit bounds the work on huge or machine-made files.
const timeLimit = 2 * time.Second

// A Token is a piece of one line.
type Token struct {
	// Class is "keyword", "type", "string", "number", "comment", "directive", "function", or "" for plain text.
	Class string
	Text  string
}

// Highlight splits text into lines of tokens, in the language that filename's extension names.
// The tokens hold no line ends, and a final line end starts no further line.
func Highlight(filename, text string) [][]Token {
	text = strings.TrimPrefix(text, "\uFEFF")
	text = strings.ReplaceAll(text, "\r\n", "\n")
	text = strings.ToValidUTF8(text, "\uFFFD")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	lines := make([][]Token, 0, strings.Count(text, "\n"))
	var line []Token
	for _, run := range classify(filename, text, timeLimit) {
		for piece := range strings.Lines(run.Text) {
			piece, endsLine := strings.CutSuffix(piece, "\n")
			if piece != "" {
				line = append(line, Token{run.Class, piece})
			}
			if endsLine {
				lines = append(lines, slices.Clip(line))
				line = line[len(line):]
			}
		}
	}
	return lines
}

// classify cuts text into runs of one class, which may span lines. What it does not reach in time stays plain.
func classify(filename, text string, limit time.Duration) []Token {
	lexer := lexerFor(filename)
	if lexer == nil {
		return []Token{{Text: text}}
	}
	next, err := lexer.Tokenise(&chroma.TokeniseOptions{State: "root"}, text)
	if err != nil {
		return []Token{{Text: text}}
	}
	var runs []Token
	class, start, end := "", 0, 0
	began := time.Now()
	for token := next(); token != chroma.EOF && time.Since(began) < limit; token = next() {
		if tokenClass := classOf(token.Type); tokenClass != class && token.Value != "" {
			runs = append(runs, Token{class, text[start:end]})
			class, start = tokenClass, end
		}
		end += len(token.Value)
	}
	return append(runs, Token{class, text[start:end]}, Token{Text: text[end:]})
}

func lexerFor(filename string) chroma.Lexer {
	extension := path.Ext(filename)
	if extension == ".c" { // .C is C++.
		return cLexer()
	}
	switch strings.ToLower(extension) {
	case ".c", ".cc", ".cpp", ".cxx", ".c++", ".cppm", ".h", ".hh", ".hpp", ".hxx", ".h++", ".inl", ".ipp", ".tcc", ".tpp",
		".txx", ".cu", ".cuh", ".hip", ".cl":
		return cppLexer()
	case ".f90", ".f95", ".f03", ".f08", ".f18", ".f23", ".cuf":
		return freeFortranLexer()
	case ".f", ".f77", ".for", ".ftn", ".fpp":
		return fixedFortranLexer()
	case ".py", ".pyi", ".pyx":
		return pythonLexer()
	}
	return nil
}

func classOf(tokenType chroma.TokenType) string {
	switch tokenType {
	case chroma.Keyword:
		return "keyword"
	case chroma.KeywordType:
		return "type"
	case chroma.String:
		return "string"
	case chroma.Number:
		return "number"
	case chroma.Comment:
		return "comment"
	case chroma.CommentPreproc:
		return "directive"
	case chroma.NameFunction:
		return "function"
	}
	return ""
}
