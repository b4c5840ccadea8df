package view

import (
	"encoding/json/v2"
	"errors"
	"net/url"

	"cubist/cube/cubepl"
)

// A Basis says which metrics there are, and over what time. The rest of a view refers to them.
type Basis struct {
	Stored  bool     // the file's own hierarchy, not the remapped one
	Recent  bool     // what the last few seconds of a running experiment have added, not its totals
	During  Interval // of the trace, in place of the profile; zero for none
	Defined []cubepl.Definition
}

// ParseBasis reads the basis from a query. Its error is about what it had to pass over.
func ParseBasis(query url.Values) (basis Basis, err error) {
	basis.Stored, basis.Recent = query.Get("view") == "stored", query.Get("span") == "recent"
	during, err := ParseInterval(query.Get("during"))
	if during != nil {
		basis.During = *during
	}
	for _, text := range query["define"] {
		var definition cubepl.Definition
		if json.Unmarshal([]byte(text), &definition, json.MatchCaseInsensitiveNames(true)) != nil {
			err = errors.New("a metric that the link defines is cut off or damaged, and was left out")
			continue
		}
		basis.Defined = append(basis.Defined, definition)
	}
	return basis, err
}

func (b Basis) parameters() (parts []string) {
	if b.Stored {
		parts = append(parts, "view=stored")
	}
	if b.Recent {
		parts = append(parts, "span=recent")
	}
	if b.During != (Interval{}) {
		parts = append(parts, "during="+b.During.String())
	}
	for _, definition := range b.Defined {
		text, _ := json.Marshal(definition, json.OmitZeroStructFields(true)) // it holds only valid text
		parts = append(parts, parameter("define", string(text)))
	}
	return parts
}
