package view

import (
	"math/rand/v2"
	"net/url"
	"reflect"
	"testing"

	"cubist/arrow"
	"cubist/cube/cubetest"
)

func TestAViewSurvivesItsQuery(t *testing.T) {
	e := cubetest.New("main", 1, 1)
	for _, name := range []string{"time", "a,b", "50% & more", "größe"} {
		cubetest.AddMetric(e, "", name, 1.0)
	}
	r := rand.New(rand.NewPCG(1, 2))
	set := func(below int32) arrow.Set {
		var members []int32
		for range r.IntN(2 * int(below)) {
			members = append(members, r.Int32N(below))
		}
		return arrow.SetOf(members...)
	}
	defaults := View{Order: Axes, Calls: Outline{Selected: arrow.SetOf(3)}}
	for range 300 {
		want := defaults
		want.Metrics.Selected, want.Calls.Selected, want.System.Opened = set(4), set(9), set(500)
		want.Picked, want.Threshold, want.Exact = set(2000), r.Float64(), r.IntN(2) == 0
		want.Panes[Calls].Search = []string{"", "a&b=c", "x+y #1, 100%"}[r.IntN(3)]
		r.Shuffle(3, func(i, j int) { want.Order[i], want.Order[j] = want.Order[j], want.Order[i] })

		query := want.Query(&defaults, &e.Metrics)
		values, err := url.ParseQuery(query)
		got := defaults
		if err != nil || got.Apply(values, &e.Metrics) != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("%s (%v)\n got %+v\nwant %+v", query, err, got, want)
		}
	}
	if query := defaults.Query(&defaults, &e.Metrics); query != "" {
		t.Errorf("the defaults are %q", query)
	}
}
