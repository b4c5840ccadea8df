package lanes

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cubist/cube/load"
	"cubist/cube/text"
	"cubist/measure/timeline"
	"cubist/measure/waits/evidence"
	"cubist/views/view"
)

const listedFunctions = 100

// A Tab is one of the summaries.
type Tab struct{ Name, Title string }

// Tabs starts with the one that is shown unless the view names another.
var Tabs = []Tab{{"", "Functions"}, {"messages", "Messages"}, {"waits", "Waits"}}

// Details sum up the selected interval, or else the one that is shown, on the rows that are shown.
type Details struct {
	Tab             string
	Title, Subtitle string
	Panes           string // the address of the three panes of the interval
	Call            *Call
	Caveats         []string // what the traces lack
	Notices         []string
	Runs            []string // their titles

	Functions []Function
	Unlisted  int
	Traffic   []Traffic // by run
	Waits     []Wait
	Narrowed  string // to which waits
	AllWaits  string // the query that lists them all again
	Analysis  string // where the waits can be asked for
	Empty     string // why the tab shows nothing
}

// A Call describes the visit that is picked.
type Call struct {
	Name, Duration, Where, When, Source string
	Callers                             []string
	Kind                                timeline.Kind
	Shade                               uint8
	Zoom, Select                        string // queries
}

// A Function is a row of the function summary.
type Function struct {
	Name
	Query  string  // which searches for it
	Values []Value // by run
}

// A Value is what a function adds up to in one run.
type Value struct {
	Seconds, Inclusive float64
	Visits             int64
	Share              float64 // of the largest
}

// Details waits until the traces have been read.
func (s *Scene) Details(ctx context.Context) (*Details, error) {
	d := new(Details)
	for _, r := range s.Runs {
		whole, err := r.Finish(ctx)
		if err != nil {
			return nil, err
		}
		d.Runs = append(d.Runs, r.Title)
		for _, caveat := range r.caveats(whole) {
			if caveat = r.Redact(caveat); len(s.Runs) > 1 {
				caveat = r.Title + ": " + caveat
			}
			d.Caveats = append(d.Caveats, caveat)
		}
	}
	within, first := s.summed(), s.Runs[0]
	d.Title, d.Panes = "Shown", first.Panes+"?during="+within.String()
	switch {
	case s.Selected != nil:
		d.Title = "Selected"
	case within == s.Extent():
		d.Title = "Whole trace"
	}
	from, to := s.rows(first)
	d.Title += ": " + duration(within.To-within.From)
	d.Subtitle, d.Call = within.Title()+" · "+text.Count(int(to-from), "location", "locations"), s.call()
	switch d.Tab = s.Tab; s.Tab {
	case "messages":
		s.addTraffic(d, within)
	case "waits":
		s.addWaits(d, within)
	default:
		d.Tab = ""
		return d, s.addFunctions(ctx, d, within)
	}
	return d, nil
}

func (r *Run) caveats(whole *timeline.Whole) []string {
	caveats := r.Caveats()
	if n := len(whole.Problems); n > 0 {
		first := r.Explain(load.Plain(whole.Problems[0]))
		caveats = append(caveats, fmt.Sprintf("%s early: %s.", text.Count(n, "location ends", "locations end"), first))
	}
	return caveats
}

func (s *Scene) part(r *Run, within view.Interval) timeline.Part {
	part := r.Part(within)
	part.First, part.Last = s.rows(r)
	return part
}

func (s *Scene) call() *Call {
	r, v, found := s.picked()
	if !found {
		return nil
	}
	own, region := r.interval(v.From, v.To), &r.Regions[v.Region]
	c := &Call{
		Name: r.name(v.Region), Duration: r.duration(v.To - v.From), Where: r.locationName(v.Location), When: own.Title(),
		Callers: r.callers(v), Kind: r.KindOf(v.Region), Shade: r.shades()[v.Region],
		Zoom: s.With("zoom", around(own).String()), Select: s.With("select", own.String()),
	}
	if region.BeginLine > 0 && region.File != "" {
		c.Source = r.Redact(region.File[strings.LastIndexByte(region.File, '/')+1:]) + ":" + strconv.Itoa(region.BeginLine)
	}
	return c
}

// addFunctions aligns the functions of the runs by name.
func (s *Scene) addFunctions(ctx context.Context, d *Details, within view.Interval) error {
	position, largest := map[string]int{}, 0.0
	for run, r := range s.Runs {
		functions, err := r.Functions(ctx, s.part(r, within))
		if err != nil {
			return err
		}
		for _, f := range functions {
			key := r.Regions[f.Region].Name
			if _, known := position[key]; !known {
				name := Name{r.name(f.Region), r.KindOf(f.Region), r.shades()[f.Region]}
				position[key], d.Functions = len(d.Functions), append(d.Functions, Function{Name: name, Values: make([]Value, len(s.Runs))})
			}
			v := &d.Functions[position[key]].Values[run]
			v.Seconds, v.Inclusive, v.Visits = v.Seconds+r.Clock.Seconds(f.Time), v.Inclusive+r.Clock.Seconds(f.Inclusive), v.Visits+f.Visits
			largest = max(largest, v.Seconds)
		}
	}
	most := func(f Function) float64 { return max(f.Values[0].Seconds, f.Values[len(f.Values)-1].Seconds) }
	slices.SortStableFunc(d.Functions, func(a, b Function) int { return cmp.Compare(most(b), most(a)) })
	if d.Unlisted = max(0, len(d.Functions)-listedFunctions); len(d.Functions) == 0 {
		d.Empty = "No function runs here."
	}
	d.Functions = d.Functions[:len(d.Functions)-d.Unlisted]
	for i := range d.Functions {
		f := &d.Functions[i]
		if f.Query = s.With("find", f.Text); s.Find == f.Text {
			f.Query = s.With("find", "")
		}
		for run := range f.Values {
			if largest > 0 {
				f.Values[run].Share = f.Values[run].Seconds / largest
			}
		}
	}
	return nil
}

func (s *Scene) addWaits(d *Details, within view.Interval) {
	r := s.Runs[0]
	if r.Evidence == nil {
		d.Empty, d.Analysis = cmp.Or(r.Pending, "The trace is about to be analysed."), r.Analysis
		return
	}
	if d.Waits = s.worstWaits(within); d.Waits == nil {
		d.Empty = "None of the longest waits is here."
	}
	d.AllWaits = s.With("metric", "", "path", "", "region", "", "wait", "")
	for _, remark := range r.Evidence.Remarks {
		if !slices.Contains(r.Caveats(), remark) {
			d.Notices = append(d.Notices, r.Redact(remark))
		}
	}
	if len(r.Evidence.Worst) >= evidence.Longest {
		d.Notices = append(d.Notices, fmt.Sprintf("The timeline knows the %s longest waits, and the %d longest of each call path.",
			text.Whole(evidence.Longest), evidence.Kept))
	}
	switch spot := s.Waits; {
	case spot.Metric != "":
		d.Narrowed = "Worst of " + r.metricTitle(spot.Metric)
		if n := len(spot.CallPath); n > 0 {
			d.Narrowed += " in " + spot.CallPath[n-1]
		} else if spot.Region != "" {
			d.Narrowed += " in " + spot.Region
		}
	case s.Wait > 0:
		d.Narrowed = "Worst of the whole trace"
	}
}
