package explore

import (
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/measure/demo"
	"cubist/views/picture"
	"cubist/views/view"
)

func randomAction(r *rand.Rand, s *Session, page *Page) Action {
	p := page.Panes[r.IntN(3)]
	a := Action{Pane: p.Axis, Add: r.IntN(5) == 0, Extend: r.IntN(5) == 0}
	oneOf := func(choices []Choice) string { return choices[r.IntN(len(choices))].Value }
	word := func(words ...string) string { return words[r.IntN(len(words))] }
	if s.c != nil && r.IntN(4) == 0 {
		a.Do = word("scale", "layout", "baseline", "subject", "side", "rank", "show-change", "turn")
		a.Arg = word("total", "mean", "max", "linked", "aligned", "A", "B", "C", "0:B", "1:A", "2:C", "2:A", "9:A", "0:", "region", "1", "3")
		return a
	}
	if controls := slices.Concat(p.Controls, p.Across); controls != nil && r.IntN(3) == 0 {
		control := controls[r.IntN(len(controls))]
		a.Do, a.Arg = control.Command, oneOf(control.Choices)
		return a
	}
	switch r.IntN(14) {
	case 0, 1:
		a.Do, a.Arg = "tab", oneOf(p.Tabs)
	case 2:
		a.Do, a.Arg = "mode", oneOf(p.Modes)
	case 3:
		a.Do, a.Arg = "sort", oneOf(sorts)
	case 4:
		a.Do = word("find", "threshold", "topology", "role", "move", "show-region", "show-hot-spot", "show-imbalance", "suggest")
		a.Arg = word("", "1", "2", "-1", "1e99", "NaN", "mpi", "time", "(", "a.*e", "0:y", "1:0", "1:999", "2:x")
	case 5:
		point := func() float64 { return 520*r.Float64() - 20 }
		a.Do, a.Box = word("pick", "hover"), &picture.Box{X0: point(), Y0: point(), X1: point(), Y1: point()}
	case 6, 7, 8:
		if a.Do = word("select", "toggle", "aim", "enter"); len(p.Rows) > 0 {
			a.Item = &p.Rows[r.IntN(len(p.Rows))].ID
		}
	case 9:
		if a.Do = "define"; len(s.view.Defined) < 2 {
			a.Draft = cubepl.Definition{Expression: word("metric::time() / metric::visits()", "0 - metric::time()", "1/0")}
		}
	default:
		a.Do, a.Arg = Commands()[r.IntN(len(Commands()))].Name, "3"
	}
	return a
}

// wander does random things. After each, the link must restore the panes, and the rows must add up to the whole.
func wander(t *testing.T, e *cube.Experiment, seed uint64, steps int) {
	visit(t, e, "").wander(seed, steps)
}

func (v viewer) wander(seed uint64, steps int) {
	t, r, page := v.t, rand.New(rand.NewPCG(seed, 0)), v.Render()
	for range steps {
		before, a := page.Query, randomAction(r, v.Session, page)
		v.Do(a)
		page = v.Render()
		again := NewSession(v.profile, v.around, page.Query)
		again.screen, again.follow = v.screen, [3]bool{}
		for position, p := range again.Render().Panes {
			if got, want := describe(p), describe(page.Panes[position]); got != want {
				t.Fatalf("%+v on %s\nled to %s, which shows\n%s\nand not\n%s", a, before, page.Query, got, want)
			}
		}
		if v.c == nil {
			checkSum(t, v.Session)
		} else {
			v.checkColumns(page)
		}
	}
}

func checkSum(t *testing.T, s *Session) {
	t.Helper()
	for _, axis := range []view.Axis{view.Calls, view.System} {
		tree, context := s.tree(axis), s.context(axis)
		if !s.measured(axis) || len(context.Metrics) == 0 || axis == view.Calls && !s.showsCalls() {
			continue
		}
		total, err := context.Total()
		if err != nil || !total.Additive() || s.e.Calls.Tasks < s.e.Calls.Len() {
			continue
		}
		sum, size := 0.0, 0.0
		for _, row := range s.rows(axis) {
			if v := tree.value(row.id, tree.expanded(row.id)); v.series != nil {
				sum, size = sum+v.number(), size+math.Abs(v.number())
			}
		}
		for _, term := range context.Metrics {
			whole, _ := s.e.Select([]cube.MetricTerm{term}).Total()
			size += magnitude(whole.At(0))
		}
		if math.Abs(sum-total.At(0)) > 1e-9*size {
			t.Fatalf("the %s rows of %s add up to %g, not %g", axis, s.Query(), sum, total.At(0))
		}
	}
}

func TestRandomUse(t *testing.T) {
	plume, err := demo.Open(demo.First)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(6) {
		t.Run(strconv.Itoa(int(seed)), func(t *testing.T) {
			wander(t, small(), seed, 400)
			wander(t, plume, seed, 80)
			visit(t, stepping(), "call.tab=iterations&system.tab=groups").wander(seed, 60)
			wander(t, cubetest.New("main", 1, 1), seed, 100)
		})
	}
}

func TestRandomUseOfTheCorpus(t *testing.T) {
	for seed, path := range cubetest.Profiles(t) {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			e, err := load.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer e.Close()
			if notices := visit(t, e, "").Render().Notices; notices != nil {
				t.Errorf("the first page has notices: %q", notices)
			}
			wander(t, e, uint64(seed), 40)
		})
	}
}

func FuzzLink(f *testing.F) {
	f.Add("metric=wait&call=1-3&call.open=0&system.tab=map&picked=1&zoom=0-1&order=system,metric,call")
	f.Add("call.tab=callers&focus=9&callers=3&root=1&prune=2&threshold=5&band=metric%3Dwait&band.high=4")
	f.Add(`view=stored&define={"name":"x","expression":"1"}&metric=x&call.tab=flame&flame=2&call.level=-1`)
	f.Add("call.tab=flat&flat=0-99&system.tab=distribution&system.mode=external&external=x&metric=")
	f.Add("system.tab=groups&plot=scatter&across=count&across.of=own&across.call=9&call.tab=ranks&band=threads%3D1&band.groups=1")
	profile := NewProfile(small())
	f.Fuzz(func(t *testing.T, query string) {
		link := NewSession(profile, surroundings{profile}, query).Render().Query
		if again := NewSession(profile, surroundings{profile}, link).Render().Query; again != link {
			t.Errorf("%s opens as %s", link, again)
		}
	})
}
