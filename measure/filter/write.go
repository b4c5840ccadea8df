package filter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/names"
	"cubist/cube/text"
)

// Excluding returns the text of a filter that drops some regions, by the names that the linker knows.
func Excluding(regions []*cube.Region) string {
	var b strings.Builder
	fmt.Fprintln(&b, regionsBegin)
	for _, r := range regions {
		name := cmp.Or(r.MangledName, r.Name)
		if name == "" {
			continue
		}
		fmt.Fprint(&b, "  ", exclude, " ", mangled, " ", patternFor(name))
		if short := names.Short(r.Name); short != name {
			fmt.Fprint(&b, "  # ", strings.Join(strings.Fields(text.Terminal(short)), " "))
		}
		fmt.Fprintln(&b)
	}
	fmt.Fprintln(&b, regionsEnd)
	return b.String()
}

func patternFor(name string) string {
	var pattern []byte
	keywords := []string{filesBegin, filesEnd, regionsBegin, regionsEnd, exclude, include, mangled, demangled}
	if slices.Contains(keywords, name) {
		return `\` + name
	}
	for _, c := range []byte(name) {
		switch {
		case c < ' ' || c == 0x7f:
			c = '?' // a line's end cannot be escaped
		case strings.IndexByte(` #*?[\`, c) >= 0:
			pattern = append(pattern, '\\')
		}
		pattern = append(pattern, c)
	}
	return string(pattern)
}
