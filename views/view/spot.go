package view

// A Spot is a place in an experiment by name, so that it means the same in each of its reports and while it grows.
// Any part may be missing. A path starts at a root, and the second of two siblings that are named alike ends in " #2".
type Spot struct {
	Metric   string   `json:"metric,omitzero"` // its unique name
	CallPath []string `json:"callpath,omitempty"`
	Region   string   `json:"region,omitzero"` // in place of a call path
	Location []string `json:"location,omitempty"`
	Title    string   `json:"title,omitzero"` // all of it in a few words
}

// Renamed returns the spot with each of its texts changed.
func (s Spot) Renamed(rename func(string) string) Spot {
	path := func(names []string) (renamed []string) {
		for _, name := range names {
			renamed = append(renamed, rename(name))
		}
		return renamed
	}
	return Spot{rename(s.Metric), path(s.CallPath), rename(s.Region), path(s.Location), rename(s.Title)}
}
