package names

import "strings"

// demangleFortran rewrites a Fortran compiler's symbol as module::procedure.
func demangleFortran(name string) (string, bool) {
	// GCC appends suffixes such as ._omp_fn.0 to the pieces that it splits from a procedure.
	end := identifierLength(name)
	symbol, suffix := name[:end], name[end:]
	if suffix != "" && (suffix[0] != '.' || strings.Contains(suffix, " ")) {
		return "", false
	}
	var scopes []string
	switch {
	case symbol == "MAIN__" || symbol == "MAIN_" || symbol == "_QQmain":
		return "MAIN" + suffix, true
	case strings.HasPrefix(symbol, "_Q"):
		scopes = flangScopes(symbol[len("_Q"):])
	case strings.HasPrefix(symbol, "__"):
		scopes = gnuScopes(symbol[len("__"):])
	case strings.HasSuffix(symbol, "_"):
		scopes = underscoredScopes(symbol[:end-1])
	}
	for _, scope := range scopes {
		// Compilers fold Fortran names to lower case, which tells them from most C names.
		if scope == "" || !isLower(scope[0]) || scope != strings.ToLower(scope) {
			return "", false
		}
	}
	return strings.Join(scopes, "::") + suffix, len(scopes) > 0
}

// gnuScopes reads gfortran's module_MOD_procedure and IBM's module_NMOD_procedure.
func gnuScopes(symbol string) []string {
	for _, separator := range []string{"_MOD_", "_NMOD_"} {
		if module, procedure, ok := strings.Cut(symbol, separator); ok {
			return []string{module, procedure}
		}
	}
	return nil
}

// underscoredScopes reads Cray's procedure$module, Intel's module_mp_procedure and host_IP_inner, and a lone procedure.
func underscoredScopes(symbol string) []string {
	if procedure, module, ok := strings.Cut(symbol, "$"); ok {
		return []string{module, procedure}
	}
	if module, procedure, ok := strings.Cut(symbol, "_mp_"); ok {
		return append([]string{module}, strings.Split(procedure, "_IP_")...)
	}
	return strings.Split(symbol, "_IP_")
}

// flangScopes reads names that each follow a tag: M for a module, S a submodule, F a host and P the procedure.
func flangScopes(symbol string) []string {
	if !strings.Contains(symbol, "P") || !strings.ContainsAny(symbol[:1], "MFP") {
		return nil
	}
	return strings.FieldsFunc(symbol, func(r rune) bool { return strings.ContainsRune("MSFP", r) })
}
