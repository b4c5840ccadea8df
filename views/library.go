package views

import (
	"cmp"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"cubist/cube/text"
)

// maxFacetValues keeps the list of filters short. A search reaches the others.
const maxFacetValues = 15

// A Library is the list of experiments, as far as a search leaves it.
type Library struct {
	Search, Sort string
	InTrash      bool
	Limit        int // about how many rows are shown

	Groups               []Group
	Facets               []Facet
	Found, Kept, Trashed int
	Mistake              string // in the search
	Notices              []string

	Revision, MaxUpload int64
	Durable             bool // the server can store things
}

// A Heading says what the runs of a group have in common. The zero one is for a list without groups.
type Heading struct {
	Application   string
	Live, Singles bool // Singles are the only runs of their applications
}

func (h Heading) title() string {
	switch {
	case h.Live:
		return "Running now"
	case h.Singles:
		return "Various applications"
	}
	return h.Application
}

// A Group is the runs under a heading.
type Group struct {
	Heading
	Total    int
	Listings []Listing
}

// A Listing is one experiment of the library.
type Listing struct {
	ID, Title, URL             string
	Application, Owner, Folder string
	Tags                       []string
	Reports                    []Link
	State                      string // "" for a run that has finished
	Problem                    string // why it cannot be read
	Date                       time.Time
	Bytes                      int64
	WithoutEvents              bool // the size leaves out the events of its trace

	Shape, HotSpot              string
	Seconds, MPIShare, HotShare float64
}

// A Facet is a field to filter by.
type Facet struct {
	Title, Field string
	Values       []FacetValue
}

// A FacetValue says how many of the experiments that were found have a value.
type FacetValue struct {
	Value string
	Count int
}

// link returns the address of the list, with its usual length.
func (l Library) link() string { return "?" + l.query().Encode() }

func (l Library) query() url.Values {
	query := url.Values{}
	if l.Search != "" {
		query.Set("q", l.Search)
	}
	if l.Sort != "" {
		query.Set("sort", l.Sort)
	}
	if l.InTrash {
		query.Set("in", "trash")
	}
	return query
}

func (l Library) longer() string {
	query := l.query()
	query.Set("limit", strconv.Itoa(3*l.Limit))
	return "?" + query.Encode()
}

func searchTerm(field, value string) string {
	if strings.ContainsAny(value, " \t<>=") {
		value = `"` + value + `"`
	}
	return field + ":" + value
}

func (l Library) filtersBy(field, value string) bool {
	return strings.Contains(" "+l.Search+" ", " "+searchTerm(field, value)+" ")
}

// toggled returns the address of the list with a filter that it lacks, or without one that it has.
func (l Library) toggled(field, value string) string {
	if term := searchTerm(field, value); l.filtersBy(field, value) {
		l.Search = strings.TrimSpace(strings.ReplaceAll(" "+l.Search+" ", " "+term+" ", " "))
	} else {
		l.Search = strings.TrimSpace(l.Search + " " + term)
	}
	return l.link()
}

// sorted returns the address of the list in an order, or in the reverse if it is in that order. The third click goes
// back to the groups.
func (l Library) sorted(order string) string {
	reverse, descending := strings.CutPrefix(order, "-")
	if !descending {
		reverse = "-" + order
	}
	switch l.Sort {
	case order:
		l.Sort = reverse
	case reverse:
		l.Sort = ""
	default:
		l.Sort = order
	}
	return l.link()
}

func (l Library) direction(order string) string {
	field := strings.TrimPrefix(order, "-")
	return cmp.Or(map[string]string{field: "ascending", "-" + field: "descending"}[l.Sort], "none")
}

func (l Library) shown() (rows int) {
	for _, group := range l.Groups {
		rows += len(group.Listings)
	}
	return rows
}

func (l Library) tally() string {
	all := l.Kept
	if l.InTrash {
		all = l.Trashed
	}
	if l.Found < all {
		return text.Whole(l.Found) + " of " + text.Count(all, "experiment", "experiments")
	}
	return text.Count(all, "experiment", "experiments")
}

// hasOneOwner reports whether naming the owner would tell nothing.
func (l Library) hasOneOwner() bool {
	return !slices.ContainsFunc(l.usefulFacets(), func(f Facet) bool { return f.Field == "owner" })
}

// usefulFacets leaves out the owners where there is just one.
func (l Library) usefulFacets() []Facet {
	return slices.DeleteFunc(slices.Clone(l.Facets), func(f Facet) bool {
		return len(f.Values) == 0 || f.Field == "owner" && len(f.Values) == 1 && !l.filtersBy(f.Field, f.Values[0].Value)
	})
}

// amount is "" for what is not known.
func amount(value float64, unit string) string {
	if value <= 0 {
		return ""
	}
	return text.Readable(value, unit).String()
}

func portion(share float64) string {
	if share <= 0 {
		return ""
	}
	return strconv.FormatFloat(100*share, 'f', 0, 64) + "%"
}
