// Package names turns the region names that compilers and measurement systems record into names that people can read.
package names

import (
	"strings"
	"unicode/utf8"

	"github.com/ianlancetaylor/demangle"
)

const (
	maxShortBytes   = 200
	maxMangledBytes = 16 << 10
	// Back references let a short symbol expand exponentially, so the demangler stops at 2^16 bytes.
	maxDemangledLog2 = 16
)

// Short returns the name for a row of a tree: the class or module and the function, without types.
// A name that is no C++, Fortran or TAU symbol is only cut to a bounded length.
// The result is empty only when name is.
func Short(name string) string {
	return clip(shorten(name))
}

// Readable returns the full name, demangled if it is a C++ or Fortran symbol.
func Readable(name string) string {
	if full, ok := demangleCPP(name); ok {
		return full
	}
	if full, ok := demangleFortran(name); ok {
		return full
	}
	return name
}

func shorten(name string) string {
	if timer, ok := parseTAUTimer(name); ok {
		return timer.short()
	}
	return shortenSymbol(name)
}

func shortenSymbol(name string) string {
	if full, ok := demangleCPP(name, demangle.NoParams); ok {
		name = full
	} else if full, ok := demangleFortran(name); ok {
		return full
	}
	if short, ok := shortenCPP(name); ok {
		return short
	}
	return name
}

func demangleCPP(name string, options ...demangle.Option) (full string, ok bool) {
	if strings.HasPrefix(name, "__Z") { // Mach-O adds an underscore.
		name = name[1:]
	}
	if !strings.HasPrefix(name, "_Z") || len(name) > maxMangledBytes {
		return "", false
	}
	// Names come from untrusted files, and the demangler passes on panics that are not its own.
	defer func() {
		if recover() != nil {
			full, ok = "", false
		}
	}()
	full, err := demangle.ToString(name, append(options, demangle.MaxLength(maxDemangledLog2))...)
	return full, err == nil && full != ""
}

func clip(name string) string {
	if len(name) <= maxShortBytes {
		return name
	}
	end := maxShortBytes - len("…")
	for end > 0 && !utf8.RuneStart(name[end]) {
		end--
	}
	return name[:end] + "…"
}

func isIdentifierByte(c byte) bool {
	return isLower(c) || 'A' <= c && c <= 'Z' || isDigit(c) || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// identifierLength counts the bytes of the identifier that s starts with.
func identifierLength(s string) int {
	for i := range len(s) {
		if !isIdentifierByte(s[i]) {
			return i
		}
	}
	return len(s)
}
