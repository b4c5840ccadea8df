package explore

import (
	"cmp"
	"errors"
	"slices"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/advice"
	"cubist/cube/text"
	"cubist/views/view"
)

// allFindings is the view's Advice when the details are open and no finding is chosen.
const allFindings = "all"

// Advice is the strip of findings, and the details below it.
type Advice struct {
	*advice.Report // nil if there is none, or none yet
	Pending        bool
	Open           bool
	Chosen         string   // a finding's key
	Ratings        []Rating // if it is open
}

// A Rating is one column of the table of efficiencies.
type Rating struct {
	Title, Detail string
	advice.Efficiencies
}

func (s *Session) advice() Advice {
	if s.c != nil {
		return Advice{}
	}
	report, pending := s.report()
	a := Advice{Report: report, Pending: pending, Open: report != nil && s.view.Advice != "", Chosen: s.view.Advice}
	if a.Open {
		a.Ratings = append(WholeRatings(report), s.selectedRating(report)...)
	}
	return a
}

// WholeRatings returns the columns of efficiencies that no selection changes.
func WholeRatings(report *advice.Report) []Rating {
	ratings := []Rating{{"Whole run", "", report.Efficiencies}}
	if report.WithoutStartup != nil {
		ratings = append(ratings, Rating{"No start-up", "Without MPI’s start-up and finalisation", report.WithoutStartup})
	}
	return ratings
}

// selectedRating rates the selected calls with all that they call, since a call's own time has no parts to weigh.
func (s *Session) selectedRating(report *advice.Report) []Rating {
	selected := s.tree(view.Calls).selected()
	if selected == nil {
		return nil
	}
	calls := s.selectedCalls(cube.None).Within(0, s.e.Calls.Tasks)
	if calls == nil {
		return nil
	}
	title := clip(s.callName(calls[0].From))
	if selected.Len() > 1 {
		title = text.Count(selected.Len(), "row", "rows")
	}
	ratings := s.remember("efficiencies", func() advice.Ratings {
		ratings, err := report.Rate(slices.Collect(calls.All()))
		s.fail(err)
		return ratings
	}, report, calls)
	return []Rating{{title, "The selected " + title + ", with all that is called there", ratings.Efficiencies}}
}

func findingCommands() []*Command {
	toggle := func(v *view.View) {
		if v.Advice == "" {
			v.Advice = allFindings
		} else {
			v.Advice = ""
		}
	}
	return []*Command{
		{Name: "findings", Title: "Show or hide all findings and efficiencies", Keys: keys("f"), when: isAlone, run: change(toggle)},
		{Name: "next-finding", Title: "Show the next finding", Keys: keys("g"), when: isAlone, run: do((*Session).nextFinding)},
	}
}

func (s *Session) nextFinding(Action) {
	if report, _ := s.profile.Diagnosis(); report != nil && len(report.Findings) > 0 {
		next := slices.Index(report.Findings, report.Find(s.view.Advice)) + 1
		s.showFinding("", report.Findings[next%len(report.Findings)].Key)
	}
}

// showFinding explains a finding and selects its evidence: the loss or the cause if a command says so, or else the
// one to look at first.
func (s *Session) showFinding(command, key string) {
	if s.c != nil {
		return
	}
	report, err := s.profile.Diagnosis()
	if err != nil {
		s.fail(err)
		return
	}
	f := report.Find(key)
	if f == nil {
		s.fail(errors.New("the run no longer has that finding"))
		return
	}
	if basis := s.view.Basis; basis.Stored {
		basis.Stored = false
		s.rebase(basis)
	}
	s.view.Advice = key
	s.showEvidence(cmp.Or(map[string]*advice.Evidence{"show-loss": f.Loss, "show-cause": f.Cause}[command], f.Main))
}

func (s *Session) showEvidence(e *advice.Evidence) {
	s.view.Threshold = 0 // or hidden calls would count as the selected ones' own
	s.showHotSpot(e.Metric)
	calls := arrow.SetOf(e.Calls...)
	s.show(view.Calls, e.Calls[0])
	s.tree(view.Calls).reveal(calls)
	s.setOpen(view.Calls, calls, !e.Inclusive)
	s.setSelection(view.Calls, calls)
	if e.Locations == nil {
		return
	}
	s.pickItems(Action{Pane: view.System}, e.Locations[:min(listable, len(e.Locations))], false)
	if s.changed(); s.showsRows(view.System) {
		s.tree(view.System).reveal(arrow.SetOf(s.profile.system().leafOf(e.Locations[0].From)))
		s.follow[view.System] = true
	}
	s.changed()
}
