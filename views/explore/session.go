package explore

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/advice"
	"cubist/cube/compare"
	"cubist/cube/cubepl"
	"cubist/views/view"
)

// Surroundings is what a session needs from outside its experiment.
type Surroundings interface {
	// Source returns the text of a file that the profile names.
	Source(path string) (shownPath, text string, err error)
	// Others lists the experiments that values can be compared with.
	Others() []Choice
	// WithOther lends one of them.
	WithOther(id string, use func(*Profile) error) error
}

// A Viewport is how much of a pane the browser shows.
type Viewport struct {
	Top    int     `json:"top"` // the first visible row
	Rows   int     `json:"rows"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
}

// A Screen is what the browser tells about itself.
type Screen struct {
	Panes [3]Viewport `json:"panes"` // by axis
	Dark  bool        `json:"dark"`
}

// A Session is one viewer's look at a profile. It is not safe for concurrent use.
type Session struct {
	whole   *Profile
	profile *Profile // the whole, or its last few seconds
	around  Surroundings
	e       *subject
	c       *compare.Comparison // nil for one experiment
	lenses  []lens              // of what the rows show: one, or two for linked views
	view    view.View
	screen  Screen

	cursor, anchor [3]cube.ID // the row that keys act on, and the one that a range of rows starts at
	follow         [3]bool    // the next render scrolls to the cursor
	scrolling      [3]bool    // the next render is for a scroll
	shifted        [3]int     // the next render scrolls by these rows, which have come in above those on screen

	paused     bool
	trend      trend
	formerRows [3]*view.Marks // of the state before the last advance

	draft cubepl.Definition // of a new metric, which the editor comes back to

	spots *[]view.Spot // that notes are about

	lastReport atomic.Pointer[advice.Report] // maybe of an earlier state of a running experiment

	trees  [3]*tree // of the view as it stands
	memos  map[string]*memo
	faults []error
}

// NewSession starts on the view that a query encodes.
func NewSession(p *Profile, around Surroundings, query string) *Session {
	s := &Session{whole: p, around: around, lenses: plainOnly}
	usual := Viewport{Rows: 40, Width: 480, Height: 640}
	s.SetScreen(Screen{Panes: [3]Viewport{usual, usual, usual}})
	s.Open(query)
	return s
}

// Profile returns what the session looks at.
func (s *Session) Profile() *Profile { return s.profile }

// Experiment returns the profile under the view's metrics.
func (s *Session) Experiment() *cube.Experiment { return s.e.Experiment }

// SetScreen takes note of the browser's sizes, within what a real one can have.
func (s *Session) SetScreen(screen Screen) {
	for i := range screen.Panes {
		p := &screen.Panes[i]
		p.Top, p.Rows = max(0, p.Top), max(1, min(300, p.Rows))
		p.Width, p.Height = max(200, min(5000, p.Width)), max(160, min(5000, p.Height))
	}
	s.screen = screen
}

// Query returns the shortest query that opens the view.
func (s *Session) Query() string {
	query := s.view.Query(&s.e.overview().defaults, &s.e.Metrics)
	if query != "" && s.whole.IsLive() {
		query = s.lastingQuery()
	}
	return strings.Trim(runsQuery(s.whole.runs)+"&"+query, "&")
}

// Open goes to the view that a query encodes. What it cannot make sense of stays as by default, and is reported.
func (s *Session) Open(query string) {
	values, err := url.ParseQuery(query)
	if err != nil {
		s.fail(errors.New("part of the link is damaged and was left out"))
	}
	basis, err := view.ParseBasis(values)
	s.fail(err)
	s.fail(s.enter(basis, values))
	if key := values.Get(advice.LinkParameter); key != "" {
		s.showFinding("", key)
	}
}

// enter goes to the defaults of a basis, changed by what a query says. Its error is about the query.
func (s *Session) enter(basis view.Basis, query url.Values) error {
	profile := s.whole
	if basis.Recent = basis.Recent && profile.recent != nil; basis.Recent {
		profile = profile.recent()
	}
	if basis.During != (view.Interval{}) {
		profile, basis.During = s.during(basis.During, profile)
	}
	if profile != s.profile || basis.Stored != s.view.Stored || !slices.Equal(basis.Defined, s.view.Defined) {
		s.profile = profile
		// The system's items do not depend on values, so they are worked out meanwhile.
		go s.profile.system()
		var err error
		s.e, err = s.profile.subject(basis)
		s.memos = map[string]*memo{}
		s.fail(err)
	}
	s.view = s.e.overview().defaults
	s.view.Basis = basis
	err := s.view.Apply(query, &s.e.Metrics)
	s.view.ApplyMarks(query, s.marks)
	s.confine()
	s.changed()
	s.checkSides(query)
	for _, axis := range view.Axes {
		s.cursor[axis], s.anchor[axis], s.follow[axis] = cube.None, cube.None, true
	}
	return err
}

// rebase keeps the view under other metrics, as far as they allow.
func (s *Session) rebase(basis view.Basis) {
	whole, _ := url.ParseQuery(s.view.Query(nil, &s.e.Metrics)) // it is well formed
	_ = s.enter(basis, whole)                                   // metrics that are gone give way to the default
}

// confine drops what a link says about things that the experiment does not have.
func (s *Session) confine() {
	v, usual, calls := &s.view, &s.e.overview().defaults, &s.e.Calls
	locations := cube.ID(len(s.e.System.Locations))
	s.settle()
	s.confineScope()
	if v.Calls.Selected = v.Calls.Selected.Within(0, calls.Len()); v.Roots != nil || v.Pruned != nil {
		v.Calls.Selected = v.Calls.Selected.Without(s.outOfScope())
	}
	v.Picked, v.MapZoom = v.Picked.Within(0, locations), v.MapZoom.Within(0, locations)
	s.confineBehaviour()
	v.Threshold = max(0, min(100, v.Threshold))
	v.Topology = within(v.Topology, len(s.e.Topologies), 0)
	v.FlameZoom = within(v.FlameZoom, int(calls.Len()), cube.None)
	for _, axis := range view.Axes {
		pane := &v.Panes[axis]
		if !offers(s.tabs(axis), pane.Tab) {
			pane.Tab = usual.Panes[axis].Tab
		}
		if !offers(sorts, pane.Sort) {
			pane.Sort = usual.Panes[axis].Sort
		}
	}
}

// confineScope confines what the items of the flat profile and of the callers depend on.
func (s *Session) confineScope() {
	v, calls := &s.view, &s.e.Calls
	v.Roots, v.Pruned = outermost(&calls.Tree, v.Roots.Within(0, calls.Len())), v.Pruned.Within(0, calls.Len())
	v.Focus = within(v.Focus, len(s.e.Regions), 0)
}

func within(id cube.ID, count int, otherwise cube.ID) cube.ID {
	if id < 0 || int(id) >= count {
		return otherwise
	}
	return id
}

// outermost returns the items that lie below no other of them.
func outermost(tree *cube.Tree, items arrow.Set) (tops arrow.Set) {
	end := cube.ID(0)
	for id := range items.All() {
		if id >= end {
			tops, end = tops.Append(id, id+1), tree.End[id]
		}
	}
	return tops
}

// changed must follow each change to the view.
func (s *Session) changed() { s.trees = [3]*tree{} }

// fail keeps an error for the next render. A failed query leaves its rows without numbers.
func (s *Session) fail(err error) {
	if err != nil && !slices.ContainsFunc(s.faults, func(known error) bool { return known.Error() == err.Error() }) {
		s.faults = append(s.faults, err)
	}
}

// A memo is a result that stays as long as what it depends on does.
type memo struct {
	inputs []any
	result any
}

// remember returns the result that was last computed under a name, unless one of its inputs has changed.
func (s *Session) remember[T any](name string, compute func() T, inputs ...any) T {
	if m := s.memos[name]; m != nil && slices.EqualFunc(m.inputs, inputs, sameInput) {
		return m.result.(T)
	}
	faults := len(s.faults)
	result := compute()
	if len(s.faults) == faults {
		s.memos[name] = &memo{inputs, result}
	}
	return result
}

func sameInput(a, b any) bool {
	switch a := a.(type) {
	case arrow.Set:
		return sameSlice(a, b)
	case []arrow.Term:
		return sameSlice(a, b)
	case []cube.MetricTerm:
		return sameSlice(a, b)
	case []any:
		other, ok := b.([]any)
		return ok && slices.EqualFunc(a, other, sameInput)
	}
	return a == b
}

func sameSlice[S ~[]E, E comparable](a S, b any) bool {
	other, ok := b.(S)
	return ok && slices.Equal(a, other)
}

// A Choice is one entry of a list to choose from.
type Choice struct {
	Value, Title string
	Chosen       bool
}

func offers(choices []Choice, value string) bool {
	return slices.ContainsFunc(choices, func(c Choice) bool { return c.Value == value })
}

func choose(choices []Choice, value string) []Choice {
	choices = slices.Clone(choices)
	for i := range choices {
		choices[i].Chosen = choices[i].Value == value
	}
	return choices
}
