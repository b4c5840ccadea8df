package text

import (
	"strconv"
	"strings"

	"cubist/arrow"
)

// Numbered names some numbered things, as in "ranks 0–2, 5", or counts them where that would be long.
func Numbered(noun string, numbers arrow.Set) string {
	const listable = 4
	if len(numbers) > listable {
		return Count(numbers.Len(), noun, noun+"s")
	}
	if numbers.Len() != 1 {
		noun += "s"
	}
	return noun + " " + Ranges(numbers, "–", ", ")
}

// Ranges writes every number of a set, as in "0-2,5".
func Ranges(numbers arrow.Set, dash, separator string) string {
	words := make([]string, len(numbers))
	for i, r := range numbers {
		if words[i] = strconv.Itoa(int(r.From)); r.To > r.From+1 {
			words[i] += dash + strconv.Itoa(int(r.To-1))
		}
	}
	return strings.Join(words, separator)
}
