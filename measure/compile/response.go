package compile

import (
	"os"
	"strings"
)

// expand replaces each @FILE by the words in that file. One that cannot be read stays, as it does for the compiler.
func expand(args []string) []string {
	filesLeft := 2000 // gcc's limit, which ends a file that names itself
	var expanded []string
	var add func(words []string)
	add = func(words []string) {
		for _, word := range words {
			if text, ok := responseFile(word); ok && filesLeft > 0 {
				filesLeft--
				add(splitWords(text))
			} else {
				expanded = append(expanded, word)
			}
		}
	}
	add(args)
	return expanded
}

func responseFile(word string) (text string, ok bool) {
	path, ok := strings.CutPrefix(word, "@")
	if !ok {
		return "", false
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false // reading a pipe would leave nothing for the compiler
	}
	content, err := os.ReadFile(path)
	return string(content), err == nil
}

// splitWords follows gcc's rules: quotes of both kinds group, and a backslash escapes anywhere.
func splitWords(text string) (words []string) {
	var word []byte // nil between words
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, word = c, append([]byte{}, word...)
		case quote != 0 || strings.IndexByte(" \t\n\r\f\v", c) < 0:
			word = append(word, c)
		case word != nil:
			words, word = append(words, string(word)), nil
		}
	}
	if word != nil {
		words = append(words, string(word))
	}
	return words
}
