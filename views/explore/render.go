package explore

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"cubist/arrow"
	"cubist/cube"
	"cubist/views/picture"
	"cubist/views/view"
)

// Some rows go to the browser on either side of those that it shows: many while it scrolls, and otherwise few, since
// each costs time at every click.
const scrollingOverscan, restingOverscan = 24, 5

// A Page is everything that the experiment page shows.
type Page struct {
	Summary
	Advice  Advice
	Size    string
	Status  *Status  // nil for a whole profile
	Panes   [3]*Pane // from the left
	Query   string
	Notices []string
	Exact   bool
	// Comparison is nil for one experiment.
	Comparison *Comparison
}

// A Pane is what one pane shows: rows, source lines, a picture, or else a message.
type Pane struct {
	Axis               view.Axis
	Tab                string
	Tabs, Modes, Sorts []Choice
	Search, Hits       string
	Searchable         bool
	Filters            []Filter
	Threshold          float64
	Menu               []*Command

	Window
	Scrolled bool // the browser is to scroll to the window's top
	Shifted  int  // or else by these rows
	Rows     []Row
	Cursor   cube.ID
	Lines    []Line
	Caption  string

	Picture    *picture.Picture
	Topologies []Choice
	Dimensions []Dimension
	Controls   []Control // in place of the value mode
	Across     []Control // of a scatter plot

	Message string
	Footer  Footer

	// In a comparison, rows have columns, or else the pane shows one side and its twin the other. The twin is there
	// either way, without a side while it is not in use.
	Columns *Columns
	Side    *Side
	Twin    *Pane
	IsTwin  bool
}

// A Control is a list to choose from, and the action that takes the choice.
type Control struct {
	Command, Label string
	Choices        []Choice
}

// A Window is the part of a long list that is in the page.
type Window struct{ Count, First, End, Top int }

// A Filter is something in force that hides or changes values, and the command that lifts it.
type Filter struct{ Text, Command, Arg string }

// A Row is one item of a tree.
type Row struct {
	Reading
	ID, Level, Place, Siblings int32
	Indent                     int // in pixels
	Name, Detail, Note         string
	Branch, Expanded, Selected bool
	Hit                        bool
	Marked                     bool   // it hides a hit or a selected location
	Estimated                  bool   // its value is partly an estimate
	Noted                      string // "here" if a note is about it, or "below" if it hides such an item
	Compared
}

// Render returns the page for the view and the screen as they stand.
func (s *Session) Render() *Page {
	page := &Page{Summary: s.e.overview().Summary, Query: s.Query(), Exact: s.view.Exact}
	page.Size, page.Status, page.Advice = s.whole.size(), s.status(), s.advice()
	if s.c != nil {
		page.Comparison = s.renderComparison()
	}
	for position, axis := range s.view.Order {
		page.Panes[position] = s.renderPane(axis)
	}
	for _, err := range s.faults {
		page.Notices = append(page.Notices, Sentence(err))
	}
	s.faults, s.follow, s.scrolling, s.shifted = nil, [3]bool{}, [3]bool{}, [3]int{}
	return page
}

// Sentence turns an error into a sentence.
func Sentence(err error) string {
	text := strings.TrimSuffix(err.Error(), ".") + "."
	word, _, _ := strings.Cut(text, " ")
	if strings.ContainsAny(word, "/.:_") { // a name keeps its case
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

func (s *Session) renderPane(axis view.Axis) *Pane {
	settings := s.view.Panes[axis]
	p := &Pane{
		Axis: axis, Tab: settings.Tab, Tabs: choose(s.tabs(axis), settings.Tab), Modes: choose(s.modes(axis), s.mode(axis)),
		Sorts: choose(s.sorts(), settings.Sort), Search: settings.Search, Hits: s.searchStatus(axis), Threshold: s.view.Threshold,
		Searchable: (axis != view.System || s.showsRows(axis)) && !s.showsBehaviour(axis),
		Filters:    s.filters(axis), Menu: s.menu(axis), Cursor: cube.None,
	}
	if s.c != nil {
		p.Twin = &Pane{Axis: axis, Tab: p.Tab, Cursor: cube.None, IsTwin: true}
	}
	if s.renderBody(p, s.lenses[0]); s.view.Linked {
		s.renderBody(p.Twin, s.lenses[1])
	}
	p.Footer = s.footer(axis)
	return p
}

func (s *Session) renderBody(p *Pane, l lens) {
	if l != plain {
		p.Side = s.renderSide(p.Axis, l)
	} else if s.c != nil && !s.showsRows(p.Axis) && p.Tab != FlameTab && p.Tab != DistributionTab { // which say it
		p.Side = &Side{Title: "Values are differences, " + s.view.Subject + " − " + s.view.Baseline}
	}
	switch {
	case s.showsRows(p.Axis):
		s.renderRows(p, l)
	case p.Tab == SourceTab:
		s.renderSource(p, l)
	default:
		s.renderPicture(p, l)
	}
}

func (s *Session) window(axis view.Axis, count int) Window {
	viewport := &s.screen.Panes[axis]
	viewport.Top = max(0, min(viewport.Top, count-viewport.Rows))
	overscan := restingOverscan
	if s.scrolling[axis] {
		overscan = scrollingOverscan
	}
	return Window{count, max(0, viewport.Top-overscan), min(count, viewport.Top+viewport.Rows+overscan), viewport.Top}
}

// scrollTo brings a row into view: by as little as it takes if the row is near, and else to the middle.
func (s *Session) scrollTo(axis view.Axis, row int) (moved bool) {
	viewport := &s.screen.Panes[axis]
	switch top, rows := viewport.Top, viewport.Rows; {
	case row < 0 || row >= top && row < top+rows:
		return false
	case row < top-rows || row >= top+2*rows:
		viewport.Top = row - rows/2
	case row < top:
		viewport.Top = row
	default:
		viewport.Top = row - rows + 1
	}
	return true
}

func (s *Session) renderRows(p *Pane, l lens) {
	t, g, rows, hits := s.tree(p.Axis), s.gauge(p.Axis, l), s.rows(p.Axis), s.search(p.Axis).items
	current, estimated, noted := s.current(p.Axis), s.estimated(p.Axis), s.noted(p.Axis)
	p.Shifted = s.shifted[p.Axis]
	p.Scrolled = s.follow[p.Axis] && s.scrollTo(p.Axis, indexOf(rows, current))
	if p.Window = s.window(p.Axis, len(rows)); len(rows) == 0 {
		p.Message = "There is nothing to list here."
	}
	var columns *columns
	viewport := s.screen.Panes[p.Axis]
	if s.c != nil {
		if columns = s.columns(p.Axis); l == plain {
			p.Columns = columns.heads(p.Axis)
			viewport.Width = 0.75 * max(viewport.Width-float64(p.Columns.Width), leastNameWidth)
		}
	}
	for _, item := range rows[p.First:p.End] {
		id := item.id
		row := Row{
			ID: id, Level: t.Depth[id] - t.Depth[t.root(id)] + 1, Place: item.place, Siblings: item.siblings,
			Name: t.name(id), Detail: t.detail(id), Branch: t.isBranch(id), Expanded: t.expanded(id),
			Selected: t.state.Selected.Has(id), Hit: hits.Has(id),
		}
		v := t.value(id, row.Expanded)
		if row.Reading = g.read(id, v); v.series != nil {
			row.Detail = strings.TrimSpace(row.Detail + "\n" + l.on(v.series).Describe(v.at))
		}
		if columns != nil && v.series != nil {
			columns.fill(&row, v, l)
		}
		row.Estimated = magnitude(v.through(l).number()) > 0 && estimated(id, row.Expanded)
		row.Name, row.Detail = clip(row.Name), clip(row.Detail)
		if t.note != nil {
			row.Note = t.note(id, row.Expanded)
		}
		if hit := firstFrom(hits, id+1); !row.Expanded && hit != cube.None && hit < t.End[id] {
			row.Marked = true
		}
		if p.Axis == view.System && !row.Expanded {
			s.markPicked(&row)
		}
		if row.Noted = noteOn(t, noted, id, row.Expanded); id == current {
			p.Cursor = id
		}
		p.Rows = append(p.Rows, row)
	}
	p.indent(viewport)
}

// indent leaves room for names in a deep tree: first the steps shrink, then the levels above those on screen go.
func (p *Pane) indent(viewport Viewport) {
	const widest, narrowest = 14, 8
	onScreen := p.Rows[p.Top-p.First : min(len(p.Rows), p.Top-p.First+viewport.Rows)]
	if len(onScreen) == 0 {
		return
	}
	byLevel := func(a, b Row) int { return int(a.Level - b.Level) }
	room, base, deepest := 0.4*viewport.Width, int32(1), slices.MaxFunc(onScreen, byLevel).Level
	if float64(deepest-base)*narrowest > room {
		base = slices.MinFunc(onScreen, byLevel).Level
	}
	step := min(widest, room/float64(max(1, deepest-base)))
	for i := range p.Rows {
		p.Rows[i].Indent = int(max(0, min(room, step*float64(p.Rows[i].Level-base))))
	}
}

// clip keeps the page small where templates have made names of many kilobytes. The footer has them whole.
func clip(name string) string {
	const longest = 600
	if len(name) <= longest {
		return name
	}
	return strings.ToValidUTF8(name[:longest], "") + "…"
}

// markPicked shows in the system tree what was selected in a picture.
func (s *Session) markPicked(row *Row) {
	picked := s.picked()
	if picked == nil {
		return
	}
	locations := s.profile.system().locationsOf(arrow.SetOf(row.ID))
	if others := locations.Without(picked); !slices.Equal(others, locations) {
		partly := others != nil
		row.Selected, row.Marked = row.Selected || !partly, row.Marked || partly
	}
}

func (s *Session) renderPicture(p *Pane, l lens) {
	if p.Tab == TopologyTab {
		p.Dimensions = s.dimensions()
		for i, topology := range s.e.Topologies {
			title := cmp.Or(topology.Name, "Topology "+strconv.Itoa(i+1))
			p.Topologies = append(p.Topologies, Choice{strconv.Itoa(i), title, cube.ID(i) == s.view.Topology})
		}
	}
	if p.Tab == TrafficTab {
		p.Controls = []Control{{"amount", "Traffic in", s.amounts()}}
	}
	if s.showsBehaviour(p.Axis) {
		s.renderControls(p)
	}
	byCall := s.byCall()
	switch drawn := s.picture(p.Axis, l); {
	case drawn != nil && len(drawn.Marks) > 0:
		p.Picture = drawn
	case !s.measured(p.Axis):
		p.Message = "A pane has numbers only to the right of the metrics."
	case p.Tab == GroupsTab && s.view.Plot != scatterPlot && s.whyNoGroups() != "":
		p.Message = s.whyNoGroups()
	case p.Tab == FlameTab && byCall() != nil && !byCall().Additive():
		p.Message = "The parts of this metric do not add up to its whole, so it has no flame graph."
	default:
		p.Message = "The selection has nothing to draw. An expanded row stands only for what is its own."
	}
}
