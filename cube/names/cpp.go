package names

import (
	"slices"
	"strings"
)

const (
	// comfortableBytes is the length up to which outer namespaces stay.
	comfortableBytes = 40
	// maxKeptArgumentBytes fits <unsigned long> and <double, 3>.
	maxKeptArgumentBytes = 13

	lambdaPrefix = "{lambda"
)

// shortenCPP reduces a C or C++ signature to its qualified name. It reports false for any other text.
func shortenCPP(text string) (string, bool) {
	if !strings.ContainsAny(text, "(<:") {
		return "", false
	}
	for _, thunk := range []string{"non-virtual thunk to ", "virtual thunk to "} {
		text = strings.TrimPrefix(text, thunk)
	}
	s := signature{rest: strings.TrimRight(text, " ")}
	// Tools cut long C++ names off, but other text with an open bracket is somebody's own.
	if !s.parse() || s.cutOff && !strings.Contains(text, "::") {
		return "", false
	}
	return joinScopes(s.scopes), true
}

// joinScopes keeps the function, its class and its lambdas, and then as many outer scopes as fit.
func joinScopes(scopes []string) string {
	function := len(scopes) - 1
	if lambda := slices.IndexFunc(scopes, isLambda); lambda >= 0 {
		function = lambda - 1
	}
	first, length := len(scopes), -len("::")
	for first > 0 {
		length += len(scopes[first-1]) + len("::")
		if first < function && length > comfortableBytes {
			break
		}
		first--
	}
	return strings.Join(scopes[first:], "::")
}

func isLambda(scope string) bool { return strings.HasPrefix(scope, lambdaPrefix) }

// A signature is read once from left to right, as qualified names with spaces between them. The function's name is
// the one with parameters, or else the last; those before it are its return type.
type signature struct {
	rest   string
	scopes []string // of the latest qualified name, each already shortened

	hasParameters bool // the latest scope had (parameters)
	hasArguments  bool // the latest scope had <arguments>
	cutOff        bool // the text ended inside a bracket
}

func (s *signature) parse() bool {
	words, typeNames := 0, 0
	for {
		if !s.qualifiedName() {
			return false
		}
		if s.hasParameters || s.rest == "" {
			break
		}
		words++
		if !isSpecifier(s.scopes[0]) {
			typeNames++
		}
		if !s.skipDeclarator() {
			return false
		}
	}
	// Prose has more words than a signature has return types, and a return type comes only with parameters or
	// template arguments.
	plausible := typeNames <= 1 && (words == 0 || s.hasParameters || s.hasArguments || len(s.scopes) > 2)
	return plausible && s.atEnd()
}

func isSpecifier(word string) bool {
	switch word {
	case "static", "virtual", "inline", "constexpr", "consteval", "explicit", "extern", "friend", "typename",
		"const", "volatile", "signed", "unsigned", "long", "short", "struct", "class", "enum", "union",
		"_Complex", "__complex__", "__global__", "__device__", "__host__":
		return true
	}
	return false
}

// skipDeclarator passes what separates a type from the next name, as in `char *f()` and `void (*f())(int)`.
func (s *signature) skipDeclarator() bool {
	before := len(s.rest)
	s.rest = strings.TrimLeft(s.rest, " *&")
	if s.skip("(*") || s.skip("(&") {
		s.rest = strings.TrimLeft(s.rest, " *&")
	}
	return len(s.rest) < before
}

// atEnd reports whether only notes that compilers and tools add remain. TAU marks C linkage with a C.
func (s *signature) atEnd() bool {
	rest := strings.TrimLeft(s.rest, " ")
	if rest == "" || rest == "C" {
		return true
	}
	return slices.ContainsFunc([]string{"[with ", "[clone ", "-> ", "requires ", ")"}, func(note string) bool {
		return strings.HasPrefix(rest, note)
	})
}

func (s *signature) qualifiedName() bool {
	s.scopes = s.scopes[:0]
	s.skip("::")
	for {
		scope := s.scope()
		if scope == "" {
			return false
		}
		if !s.isNoise(scope) {
			s.scopes = append(s.scopes, scope)
		}
		if !s.skip("::") {
			return true
		}
		if s.rest == "" {
			s.scopes = append(s.scopes, "…")
			return true
		}
	}
}

// isNoise reports the standard libraries' inline namespaces, and the call operator that every lambda has.
func (s *signature) isNoise(scope string) bool {
	if len(s.scopes) == 0 {
		return false
	}
	return scope == "__cxx11" || scope == "__1" ||
		strings.HasPrefix(scope, "operator()") && isLambda(s.scopes[len(s.scopes)-1])
}

// scope reads one name between double colons, with its arguments and parameters. It returns "" if there is none.
func (s *signature) scope() string {
	s.hasParameters, s.hasArguments = false, false
	name := s.unqualifiedName()
	if name == "" {
		return ""
	}
	if name == "decltype" {
		s.skip(" ")
		if strings.HasPrefix(s.rest, "(") {
			s.bracketed()
		}
		return name
	}
	s.skipABITags()
	if strings.HasPrefix(s.rest, "<") {
		if strings.HasSuffix(name, "<") {
			name += " "
		}
		name += shortArguments(s.bracketed())
		s.hasArguments = true
	}
	if strings.HasPrefix(s.rest, "(") {
		s.bracketed()
		s.hasParameters = true
	}
	if s.hasParameters || isLambda(name) {
		s.skipQualifiers()
	}
	return name
}

func (s *signature) unqualifiedName() string {
	switch {
	case s.skip("(anonymous namespace)"), s.skip("{anonymous}"), s.skip("<unnamed>"):
		return "(anonymous)"
	case s.startsWith("{lambda", "<lambda", "(lambda at "):
		s.hasParameters = true
		if _, number, ok := strings.CutLast(s.bracketed(), ")#"); ok {
			return lambdaPrefix + "#" + number + "}"
		}
		return lambdaPrefix + "}"
	case s.skip("'lambda"):
		s.rest = strings.TrimLeft(s.rest, "0123456789'")
		return lambdaPrefix + "}"
	case s.startsWith("{unnamed ", "<unnamed ", "(unnamed ", "(anonymous "):
		s.bracketed()
		return "(unnamed)"
	}
	tilde := 0
	if s.startsWith("~") {
		tilde = 1
	}
	name := s.take(tilde + identifierLength(s.rest[tilde:]))
	if name == "operator" {
		return name + s.operatorName()
	}
	return name
}

// operatorName reads what follows the word operator.
func (s *signature) operatorName() string {
	if symbol := operatorSymbol(s.rest); symbol != "" {
		s.take(len(symbol))
		if s.startsWith(" <") {
			s.skip(" ")
		}
		return symbol
	}
	// A conversion, new, delete or a literal: words up to the parameters.
	var name strings.Builder
	for s.rest != "" && !s.startsWith("(", " [") {
		if s.startsWith("<") {
			name.WriteString(shortArguments(s.bracketed()))
		} else {
			name.WriteString(s.take(1))
		}
	}
	return name.String()
}

func (s *signature) skipABITags() {
	for s.startsWith("[abi:") {
		s.bracketed()
	}
}

func (s *signature) skipQualifiers() {
	for s.skip(" const") || s.skip(" volatile") || s.skip(" mutable") || s.skip(" noexcept") ||
		s.skip(" throw()") || s.skip(" &&") || s.skip(" &") {
	}
}

func shortArguments(arguments string) string {
	arguments = strings.TrimSpace(arguments)
	if len(arguments) > maxKeptArgumentBytes || strings.ContainsAny(arguments, "<({:") {
		return "<…>"
	}
	return "<" + arguments + ">"
}

// bracketed passes the bracket that the text starts with and returns what is inside.
func (s *signature) bracketed() string {
	end := closingBracket(s.rest)
	if end < 0 {
		s.rest, s.cutOff = "", true
		return "…"
	}
	return s.take(end + 1)[1:end]
}

func (s *signature) startsWith(prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.rest, prefix) })
}

func (s *signature) skip(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, prefix)
	return found
}

func (s *signature) take(n int) string {
	taken := s.rest[:n]
	s.rest = s.rest[n:]
	return taken
}
