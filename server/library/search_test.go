package library

import (
	"strings"
	"testing"
	"time"

	"cubist/cube/pieces"
	"cubist/server/catalogue"
)

func TestSearches(t *testing.T) {
	l := open(t, "")
	add := func(title string, day int, e Experiment) {
		e.ID, e.Title, e.listed = title, title, true
		e.Date = catalogue.At(time.Date(2026, 11, day, 12, 0, 0, 0, time.Local))
		if e.State == "" {
			e.State = pieces.Finished
		}
		l.put(e)
	}
	add("heat9", 1, Experiment{Owner: "Ada L", Tags: []string{"gcc 14"}, Bytes: 2e6, Summary: Summary{Processes: 64, Seconds: 90}})
	add("heat10", 2, Experiment{Summary: Summary{Processes: 8, MPIShare: 0.4, HotSpot: "ns::sweep", Metadata: map[string]string{"Job ID": "41"}}})
	add("wave", 30, Experiment{contents: contents{Trace: "traces.otf2"}})
	add("flow", 3, Experiment{State: pieces.Running})
	add("old", 4, Experiment{Trashed: catalogue.Now()})
	for query, want := range map[Query]string{
		{}:                                 "flow wave heat10 heat9",
		{Sort: "name"}:                     "flow heat9 heat10 wave",
		{Sort: "-processes"}:               "flow heat9 heat10 wave",
		{Trash: true}:                      "old",
		{Search: "HEAT ada"}:               "heat9",
		{Search: `app:heat -tag:"gcc 14"`}: "heat10",
		{Search: `owner:"ada l"`}:          "heat9",
		{Search: "processes>=64"}:          "heat9",
		{Search: "processes>64"}:           "",
		{Search: "time>1min size<=2MB"}:    "heat9",
		{Search: "mpi>30%"}:                "heat10",
		{Search: "date:2026-11-02"}:        "heat10",
		{Search: "date>2026-11-03"}:        "wave",
		{Search: "date<2026-11"}:           "",
		{Search: "is:trace"}:               "wave",
		{Search: "is:live tag:"}:           "flow",
		{Search: `"job id">40`}:            "heat10",
		{Search: "ns::sweep"}:              "heat10",
	} {
		found, err := l.Search(query)
		var titles []string
		for _, e := range found {
			titles = append(titles, e.Title)
		}
		if got := strings.Join(titles, " "); got != want || err != nil {
			t.Errorf("%+v: got %q, want %q: %v", query, got, want, err)
		}
	}
}

func FuzzSearch(f *testing.F) {
	f.Add(`-tag:"a b" size>=1GB date<2026 is:live "key":>3 x::y`)
	f.Fuzz(func(_ *testing.T, search string) {
		if matches, err := parseFilter(search); err == nil {
			matches(&Experiment{Summary: Summary{Metadata: map[string]string{"key": "4"}}})
		}
	})
}
