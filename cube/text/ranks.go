package text

import (
	"fmt"
	"strings"

	"cubist/arrow"
)

// Numbered names some numbered things, as in "ranks 0–2, 5", or counts them where that would be long.
func Numbered(noun string, numbers arrow.Set) string {
	const listable = 4
	if len(numbers) > listable {
		return Count(numbers.Len(), noun, noun+"s")
	}
	words := make([]string, len(numbers))
	for i, r := range numbers {
		if words[i] = fmt.Sprint(r.From); r.To > r.From+1 {
			words[i] += fmt.Sprint("–", r.To-1)
		}
	}
	if numbers.Len() != 1 {
		noun += "s"
	}
	return noun + " " + strings.Join(words, ", ")
}
