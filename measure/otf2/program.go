package otf2

import (
	"path"
	"strings"
)

// Text is the string with this ID, which is empty for None.
func (d *Definitions) Text(id StringID) string {
	if id == None {
		return ""
	}
	return d.Strings[id]
}

// ProgramRegion is the root region that a ProgramBegin enters and the ProgramEnd leaves, or None if there is none.
func (t *Trace) ProgramRegion(begin *Event) RegionID {
	words := []string{t.Text(begin.Text)}
	for _, argument := range begin.Values {
		words = append(words, t.Text(StringID(argument.Bits)))
	}
	command, namesake := strings.Join(words, " "), RegionID(None)
	for id := range t.Regions {
		switch r := &t.Regions[id]; {
		case r.Role != RoleArtificial:
		case r.Canonical == command:
			return RegionID(id)
		case r.Name == path.Base(words[0]):
			namesake = RegionID(id)
		}
	}
	return namesake
}
