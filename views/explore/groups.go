package explore

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/behaviour"
	"cubist/cube/text"
	"cubist/views/picture"
	"cubist/views/view"
)

// Groups answers a request from outside the page.
func (p *Profile) Groups(request behaviour.Request) (*behaviour.Report, error) {
	s, err := p.remapped()
	if err != nil {
		return nil, err
	}
	return request.Answer(s.Experiment)
}

// groupings are the last few that a profile's viewers asked for. A page and its socket ask for the same one.
type groupings struct {
	sync.Mutex
	recent []memo
}

type grouper func() (*behaviour.Grouping, error)

func (g *groupings) get(find grouper, inputs ...any) (*behaviour.Grouping, error) {
	const kept = 4
	g.Lock()
	at := slices.IndexFunc(g.recent, func(m memo) bool { return sameInput(m.inputs, inputs) })
	wanted := memo{inputs, grouper(sync.OnceValues(find))}
	if at >= 0 {
		wanted, g.recent = g.recent[at], slices.Delete(slices.Clone(g.recent), at, at+1)
	}
	g.recent = append([]memo{wanted}, g.recent[:min(kept-1, len(g.recent))]...)
	g.Unlock()
	return wanted.result.(grouper)()
}

// grouping follows the metric and the scope. It does not follow the selected calls, since behaviour is how a value is
// spread over calls.
func (s *Session) grouping() (*behaviour.Grouping, error) {
	e, q := s.e.Experiment, behaviour.Question{Members: s.members(), Metrics: s.context(view.System).Metrics, Scope: s.view.Scope()}
	return s.profile.groupings.get(func() (*behaviour.Grouping, error) { return behaviour.Find(e, q) },
		q.Members, q.Metrics, s.view.Roots, s.view.Pruned)
}

func (s *Session) whyNoGroups() string {
	switch _, err := s.grouping(); {
	case err == nil:
		return ""
	case errors.Is(err, behaviour.ErrNothing) && s.tree(view.Metrics).expanded(max(0, s.metric())):
		return "" // the usual message explains expanded rows
	default:
		return Sentence(err)
	}
}

func (s *Session) groupPicture() *picture.Picture {
	g, err := s.grouping()
	if err != nil {
		return nil
	}
	canvas, selected := s.canvas(view.System), s.selectedMembers()
	return s.remember("picture of groups", func() *picture.Picture {
		if s.view.Plot == componentPlot {
			return ofLocations(picture.Scatter{
				Heading: "Principal components of " + s.metricTitle(), X: s.component(g, 0), Y: s.component(g, 1),
				Members: g.Members, Selected: selected, Grouping: g, Flattest: 0.1,
			}.Draw(canvas), g.Members)
		}
		caption := either(len(g.Groups) > 1, "%s per %s, against all the others", "%s per %s in the largest functions")
		return ofLocations(picture.GroupList{
			Grouping: g, Caption: fmt.Sprintf(caption, s.metricTitle(), g.Members.Noun()), Selected: selected,
			Region: s.profile.regionName, Unit: s.unit(0),
		}.Draw(canvas), g.Members)
	}, g, canvas, selected, s.view.Plot)
}

func (s *Session) component(g *behaviour.Grouping, at int) picture.Quantity {
	const most, least = 3, 0.2
	c, terms := g.Components[at], []string{}
	for _, loading := range c.Loadings {
		if loading.Region != cube.None && len(terms) < most && math.Abs(loading.Weight) >= least {
			terms = append(terms, fmt.Sprintf("%+.2f %s", loading.Weight, s.profile.regionName(loading.Region)))
		}
	}
	if len(terms) == 0 {
		terms = append(terms, either(c.Share > 0, "many small functions", "nothing varies"))
	}
	return picture.Quantity{
		Title:  fmt.Sprintf("Component %d, %s of the variance", at+1, text.Percent(100*c.Share)),
		Detail: strings.Join(terms, ", "), Values: c.Scores, Unit: s.unit(0),
	}
}

// pickGroup is pick for locations that may be a group. If that is scattered, the link names it by its number.
func (s *Session) pickGroup(locations arrow.Set) {
	if s.pick(locations); len(locations) <= listable || s.whole.IsLive() || s.colouring() == nil {
		return
	}
	for number, group := range s.colouring().Groups {
		if slices.Equal(group.Locations, locations) {
			s.view.Picked = nil
			s.view.Band = view.Band{Low: float64(number), Context: s.Query(), Groups: true}
		}
	}
}

// groupOf returns the locations of one of the groups that another session finds.
func (s *Session) groupOf(earlier *Session, number float64) arrow.Set {
	if !earlier.hasPeers() {
		return nil
	}
	g, err := earlier.grouping()
	if s.fail(err); err != nil || number < 0 || number >= float64(len(g.Groups)) {
		return nil
	}
	return g.Groups[int(number)].Locations
}

// colouring returns the groups where the picture shows them. A scatter plot does not wait for those of a huge run.
func (s *Session) colouring() *behaviour.Grouping {
	const quick = 1 << 17
	if s.view.Plot == scatterPlot && len(s.e.System.Locations) > quick {
		return nil
	}
	g, _ := s.grouping() // without groups, all dots have one colour
	return g
}
