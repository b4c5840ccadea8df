package text

import (
	"regexp"
	"strings"
)

var plainWord = regexp.MustCompile(`^[-\w./+:,@%]+$`)

// ShellWord returns text as one word for a POSIX shell, in quotes only if it needs them.
func ShellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// ShellPath is [ShellWord] for a path, which must not look like an option.
func ShellPath(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	return ShellWord(path)
}
