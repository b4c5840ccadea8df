package filter

import (
	"regexp"
	"strings"
)

// match is C's fnmatch without flags, on bytes. Unlike in [path.Match], a star matches slashes too.
func match(pattern, name string) bool {
	// After a mismatch, only the latest star needs to take more.
	var afterStar, notTaken string
	hasStar := false
	for name != "" {
		if strings.HasPrefix(pattern, "*") {
			pattern = pattern[1:]
			afterStar, notTaken, hasStar = pattern, name, true
		} else if rest, ok := matchByte(pattern, name[0]); ok {
			pattern, name = rest, name[1:]
		} else if hasStar {
			notTaken = notTaken[1:]
			pattern, name = afterStar, notTaken
		} else {
			return false
		}
	}
	return strings.Trim(pattern, "*") == ""
}

// matchByte matches the first element of a pattern, and returns the rest of that.
func matchByte(pattern string, c byte) (rest string, ok bool) {
	if pattern == "" {
		return "", false
	}
	if pattern[0] == '[' {
		if rest, ok, closed := matchSet(pattern[1:], c); closed {
			return rest, ok
		}
	}
	wanted, rest := literal(pattern)
	return rest, wanted == c || pattern[0] == '?'
}

// literal takes one byte, which may be escaped.
func literal(pattern string) (c byte, rest string) {
	if pattern[0] == '\\' && len(pattern) > 1 {
		return pattern[1], pattern[2:]
	}
	return pattern[0], pattern[1:]
}

var classes = func() map[string]*regexp.Regexp {
	classes := map[string]*regexp.Regexp{}
	for name := range strings.FieldsSeq("alnum alpha blank cntrl digit graph lower print punct space upper xdigit") {
		classes["[:"+name] = regexp.MustCompile("[[:" + name + ":]]")
	}
	return classes
}()

// matchSet matches what follows an opening bracket. One that is never closed stands for itself.
func matchSet(set string, c byte) (rest string, ok, closed bool) {
	negated := strings.HasPrefix(set, "!") || strings.HasPrefix(set, "^")
	if negated {
		set = set[1:]
	}
	for first := true; set != ""; first = false {
		if set[0] == ']' && !first {
			return set[1:], ok != negated, true
		}
		if name, after, found := strings.Cut(set, ":]"); found && classes[name] != nil {
			ok, set = ok || classes[name].Match([]byte{c}), after
			continue
		}
		var low byte
		low, set = literal(set)
		high := low
		if len(set) > 1 && set[0] == '-' && set[1] != ']' {
			high, set = literal(set[1:])
		}
		ok = ok || low <= c && c <= high
	}
	return "", false, false
}
