package explore

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/pieces"
	"cubist/cube/text"
	"cubist/views/view"
)

// A Comparison is what the page shows above the panes when it has several runs.
type Comparison struct {
	Runs                []ComparedRun
	Baselines, Subjects []Choice // nil if there are only two sides
	Scales, Layouts     []Choice
	Ungrouped           bool // some runs could be repetitions, and none is
	Running, Paused     bool
	Changes             Changes
}

// A ComparedRun is one run, and the side that it is on.
type ComparedRun struct {
	ID, Title, Size string
	State           string // "live", "killed", "incomplete" or ""
	Letter, Role    string // the role is "baseline", "subject" or ""
	Letters         []Choice
	Without         string // the query of the others, or "" if only one would be left
}

// A Side names what one of two linked views shows. One without a letter names a difference.
type Side struct {
	Letter, Role, Title string
	Total               string // of the pane's selection
}

var scales = []Choice{
	{Value: string(compare.Totals), Title: "Total"}, {Value: string(compare.Means), Title: "Mean per process"},
	{Value: string(compare.Maxima), Title: "Largest process"},
}

// The layouts.
const aligned, linked = "aligned", "linked"

// settle brings the comparison into line with the view, and keeps the last setup if the view's is of no use.
func (s *Session) settle() {
	v := &s.view
	if s.e.runs == nil {
		v.Comparing = view.Comparing{}
		return
	}
	c, err := s.e.runs.Compare(v.Settled())
	if s.fail(err); err != nil {
		v.Setup = s.e.runs.Usual()
		if s.c != nil {
			v.Setup = s.c.Setup
		}
		c, _ = s.e.runs.Compare(v.Setup) // both have been checked
	}
	if v.Setup = c.Setup; v.Linked {
		v.Turns = [3]int32{}
	}
	if s.c != nil && s.c.Runs == c.Runs && s.c.Setup == c.Setup && v.Linked == (len(s.lenses) > 1) {
		return
	}
	if s.c, s.memos, s.lenses = c, map[string]*memo{}, plainOnly; v.Linked {
		s.lenses = s.pair()
	}
	s.changed()
}

// checkSides reports a baseline or a subject that a link asks for in vain.
func (s *Session) checkSides(query url.Values) {
	for _, part := range [][2]string{{"baseline", s.view.Baseline}, {"subject", s.view.Subject}} {
		if asked := query.Get(part[0]); s.c != nil && asked != "" && asked != part[1] {
			s.fail(fmt.Errorf("the baseline and the subject must be two of %s", strings.Join(s.c.Letters, ", ")))
		}
	}
}

// adjustComparison carries out what the controls of a comparison do. The session has to settle afterwards.
func (s *Session) adjustComparison(a Action) {
	v := &s.view
	if s.c == nil {
		return
	}
	switch a.Do {
	case "scale":
		v.Scale = compare.Scale(a.Arg)
	case "layout":
		v.Linked, s.follow = a.Arg == linked, [3]bool{true, true, true}
		v.Brief = v.Linked // two views need the room
	case "baseline":
		if a.Arg == v.Subject {
			v.Subject = v.Baseline
		}
		v.Baseline = a.Arg
	case "subject":
		if a.Arg == v.Baseline {
			v.Baseline = v.Subject
		}
		v.Subject = a.Arg
	case "side":
		position, letter, _ := strings.Cut(a.Arg, ":")
		if i, err := strconv.Atoi(position); err == nil && i >= 0 && i < len(v.Sides) {
			v.Sides = v.Sides[:i] + letter + v.Sides[i+1:]
		}
	case "turn":
		v.Turns[a.Pane]++
	case "rank":
		v.ByRegion, v.Brief = a.Arg == byRegion, false
	case "show-change":
		s.showChange(a.Arg)
	}
}

func compares(s *Session, _ view.Axis) bool { return s.c != nil }
func isAlone(s *Session, _ view.Axis) bool  { return s.c == nil }

func comparingCommands() []*Command {
	adjusting := func(name string, arg func(*view.View) string) func(*Session, Action, *Reply) {
		return func(s *Session, _ Action, r *Reply) { s.adjust(Action{Do: name, Arg: arg(&s.view)}, r) }
	}
	return []*Command{
		{Name: "compare", Title: "Compare with other runs…", Keys: keys("=")},
		{
			Name: "swap", Title: "Swap the baseline and the subject", Keys: keys("b"), when: compares,
			run: adjusting("baseline", func(v *view.View) string { return v.Subject }),
		},
		{
			Name: "next-scale", Title: "Switch between totals, means and maxima", Keys: keys("u"), when: compares,
			run: adjusting("scale", func(v *view.View) string { return cycle(scales, string(v.Scale), 1) }),
		},
		{
			Name: "next-layout", Title: "Switch between aligned rows and linked views", Keys: keys("v"), when: compares,
			run: adjusting("layout", func(v *view.View) string { return either(v.Linked, aligned, linked) }),
		},
		{
			Name: "brief", Title: "Fold or unfold the ranked changes", Keys: keys("G"), when: compares,
			run: change(func(v *view.View) { v.Brief = !v.Brief }),
		},
	}
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

func (s *Session) renderComparison() *Comparison {
	v := &s.view
	c := &Comparison{
		Scales: choose(scales, string(v.Scale)), Changes: s.renderChanges(), Running: s.whole.isRunning(), Paused: s.paused,
		Ungrouped: len(s.whole.runs) > 2 && len(s.c.Letters) == len(s.whole.runs),
		Layouts:   []Choice{{aligned, "Aligned rows", !v.Linked}, {linked, "Linked views", v.Linked}},
	}
	var all, sides []Choice
	for i := range s.whole.runs {
		all = append(all, Choice{Value: compare.Letter(i), Title: compare.Letter(i)})
	}
	for _, letter := range s.c.Letters {
		if sides = append(sides, Choice{Value: letter, Title: letter}); !offers(all, letter) {
			all = append(all, sides[len(sides)-1])
		}
	}
	if len(sides) > 2 {
		c.Baselines, c.Subjects = choose(sides, v.Baseline), choose(sides, v.Subject)
	}
	for i, run := range s.whole.runs {
		letter := v.Sides[i : i+1]
		one := ComparedRun{
			ID: run.ID, Title: run.Title, Size: run.size(), State: run.state(), Letter: letter, Role: s.role(letter),
		}
		if len(s.whole.runs) > 2 {
			one.Letters, one.Without = choose(all, letter), s.queryWithout(i)
		}
		c.Runs = append(c.Runs, one)
	}
	return c
}

// queryWithout keeps only what means the same among fewer runs. Rows are numbered otherwise there.
func (s *Session) queryWithout(run int) string {
	query := runsQuery(slices.Delete(slices.Clone(s.whole.runs), run, run+1))
	rest := compare.Setup{Sides: s.view.Sides[:run] + s.view.Sides[run+1:]}
	if sides := len(rest.Letters()); sides > 1 && sides < len(rest.Sides) {
		query += "&sides=" + rest.Sides
	}
	return query
}

func (p *Profile) state() string {
	switch {
	case p.isRunning():
		return "live"
	case p.stored.Attrs.Get(pieces.IncompleteKey) != "":
		return either(p.IsLive(), "killed", "incomplete")
	}
	return ""
}

func (s *Session) role(letter string) string {
	return either(letter == s.view.Baseline, "baseline", either(letter == s.view.Subject, "subject", ""))
}

// sideTitle names the run of a side, or says how many it has.
func (s *Session) sideTitle(l lens) string {
	members := s.c.Members[l.side()]
	if len(members) == 1 {
		return s.whole.runs[members[0]].Title
	}
	return "mean of " + text.Count(len(members), "run", "runs")
}

func (s *Session) renderSide(axis view.Axis, l lens) *Side {
	side := &Side{Letter: s.letter(l), Role: s.role(s.letter(l)), Title: s.sideTitle(l)}
	if total := s.total(axis, false); total.series != nil {
		side.Total = text.Readable(total.through(l).number(), s.unit(0)).String()
	}
	return side
}

// baselineTotal returns a metric's value in all of the baseline.
func (s *Session) baselineTotal(metric cube.ID) float64 {
	return s.remember("baseline's "+s.e.Metrics.List[metric].Name, func() float64 {
		return value{s.askTotal(s.e.Select(s.e.Metrics.Whole(metric))), 0}.through(lensFor(s.c.Baseline)).number()
	})
}

// Facts is the metadata of compared runs.
type Facts struct {
	Runs            []ComparedRun
	Differing, Same []compare.Fact
}

func (s *Session) facts() *Facts {
	return s.remember("facts", func() *Facts {
		facts := &Facts{}
		for i, run := range s.whole.runs {
			letter := s.view.Sides[i : i+1]
			facts.Runs = append(facts.Runs, ComparedRun{Title: run.Title, Letter: letter, Role: s.role(letter)})
		}
		for _, fact := range s.whole.facts() {
			if fact.Values = slices.Clone(fact.Values); !fact.Differs() {
				facts.Same = append(facts.Same, fact)
				continue
			}
			for i, value := range fact.Values {
				fact.Values[i] = cmp.Or(value, text.Dash)
			}
			facts.Differing = append(facts.Differing, fact)
		}
		return facts
	})
}
