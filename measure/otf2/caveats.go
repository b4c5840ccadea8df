package otf2

import (
	"path/filepath"
	"strings"
)

// PartialProperty is "true" if cubist's trace lacks a part of the run. Its description then says which.
const PartialProperty = "CUBIST::PARTIAL"

// IsPartial reports whether the trace says that it lacks a part of the run.
func (t *Trace) IsPartial() bool { return t.Properties[PartialProperty] == "true" }

// Caveats are sentences on what the trace is known to lack before its events are read.
func (t *Trace) Caveats() (caveats []string) {
	if t.Damage != nil {
		caveats = append(caveats, "Some definitions are missing: "+t.Explain(t.Damage)+".")
	}
	if t.IsPartial() {
		caveats = append(caveats, "The trace is partial. "+t.Description)
	}
	return caveats
}

// Explain words an error from reading the trace without its folder, which those who are shown it need not know.
func (t *Trace) Explain(err error) string {
	return strings.Replace(err.Error(), filepath.Dir(t.Anchor)+string(filepath.Separator), "", 1)
}
