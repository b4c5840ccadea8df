package explore

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/pieces"
	"cubist/cube/pieces/piecestest"
	"cubist/views/picture"
	"cubist/views/view"
)

func stateOf(nodes ...*piecestest.Node) *Profile {
	var run pieces.Run
	for _, node := range nodes {
		node.Update()
		run = append(run, &node.Piece)
	}
	return NewLiveProfile(run.Assemble(), Progress{State: pieces.Running, Elapsed: nodes[0].Processes[0].Seconds})
}

func follow(t *testing.T, p *Profile, query string) viewer {
	return viewer{NewSession(p, surroundings{}, query), t}
}

func selectedIn(p *Pane) (names []string) {
	for _, row := range p.Rows {
		if row.Selected {
			names = append(names, row.Name)
		}
	}
	return names
}

func TestAViewStaysWithItsItemsWhileARunGrows(t *testing.T) {
	for _, tab := range []string{TreeTab, FlatTab, CallersTab} {
		late := piecestest.NewNode(t, "b", 3, 1, 2).Spend(0, "main/setup/open", 1).Spend(1, "main/solve/send", 2)
		v := follow(t, stateOf(late), "")
		v.act(callPane, "toggle", "setup")
		v.act(callPane, "select", "send")
		v.set(callPane, "tab", tab)
		v.act(systemPane, "select", "MPI Rank 2")
		link := v.Query()

		early := piecestest.NewNode(t, "a", 3, 0).Spend(0, "main/read/send", 8).Spend(0, "main/setup/parse", 4)
		grown := stateOf(early, late)
		v.Advance(grown)
		if v.Query() != link {
			t.Errorf("the link was %s, and is %s", link, v.Query())
		}
		for _, v := range []viewer{v, follow(t, grown, link), visit(t, grown.Stored(), link)} {
			if got := fmt.Sprint(selectedIn(v.pane(callPane)), selectedIn(v.pane(systemPane))); got != "[send] [MPI Rank 2]" {
				t.Errorf("%s: %s are selected", tab, got)
			}
			if tab == TreeTab {
				v.want(callPane, "main=0 read=0 send=8 setup=5 solve=0 *send=2")
			}
		}
		if v.act(callPane, "select-none", ""); v.tree(callPane).name(v.pane(callPane).Cursor) != "send" {
			t.Errorf("%s: the cursor has moved", tab)
		}
	}
}

func TestTheTopRowStaysAtTheTop(t *testing.T) {
	node := piecestest.NewNode(t, "a", 1, 0)
	for i := range 100 {
		node.Spend(0, fmt.Sprint("main/f", i), float64(100-i))
	}
	v := follow(t, stateOf(node), "")
	v.Render()
	v.SetScreen(Screen{Panes: [3]Viewport{callPane: {Top: 31, Rows: 10}}})
	v.Advance(stateOf(node.Spend(0, "main/f0/new", 1).Spend(0, "main/hot", 1000)))
	if p := v.pane(callPane); p.Shifted != 2 || p.Scrolled || p.Rows[p.Top-p.First].Name != "f30" {
		t.Errorf("shifted by %d to %s", p.Shifted, p.Rows[p.Top-p.First].Name)
	}
	if v.Query() != "" || selectedIn(v.pane(callPane)) != nil {
		t.Errorf("the defaults have become %s", v.Query())
	}
}

func TestTheOddRanksComeFirst(t *testing.T) {
	node := piecestest.NewNode(t, "a", 7, 0, 1, 2, 3, 4, 5, 6)
	for rank, call := range strings.Fields("barrier barrier recv barrier barrier barrier barrier") {
		node.Spend(int32(rank), "main/solve/"+call, 1)
	}
	node.Processes[5].State, node.Processes[6].State = pieces.Finished, pieces.Finished
	running := stateOf(node)
	for label, v := range map[string]viewer{"live": follow(t, running, ""), "incomplete": visit(t, running.Stored(), "")} {
		status := v.Render().Status
		words := []string{status.Label}
		for _, stop := range status.Stops {
			words = append(words, stop.Who+": "+stop.Where)
		}
		want := label + "; rank 2: solve › recv; ranks 5–6: ended; ranks 0–1, 3–4: solve › barrier"
		if got := strings.Join(words, "; "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		v.set(callPane, "show-stop", status.Stops[0].Mark)
		if got := fmt.Sprint(selectedIn(v.pane(callPane)), selectedIn(v.pane(systemPane))); got != "[recv] [MPI Rank 2]" {
			t.Errorf("%s are selected", got)
		}
	}
}

func TestTheTrendIsTheGrowthOfTheSelection(t *testing.T) {
	node := piecestest.NewNode(t, "a", 1, 0).Spend(0, "main/setup", 50).Spend(0, "main/solve", 1)
	v := follow(t, stateOf(node), "")
	v.act(callPane, "select", "solve")
	v.Render()
	v.Advance(stateOf(node.Spend(0, "main/solve", 1).Spend(0, "main/setup/again", 3)))
	v.Advance(stateOf(node.Spend(0, "main/solve", 2)))
	if trend := v.Render().Status.Trend; trend.Points != "0.800,0.750 1.000,0.000" || trend.Reading != "1.00 s a second" {
		t.Errorf("%+v", trend)
	}
	if v.act(callPane, "select", "setup"); v.Render().Status.Trend.Points != "" {
		t.Error("another selection has the same trend")
	}
}

func TestEstimatesAreMarked(t *testing.T) {
	e := cubetest.New("main(solve(tiny) report)", 1, 1)
	cubetest.AddMetric[float64](e, "", "time", 1, 2, 3, 4)
	cubetest.AddMetric[float64](e, "", estimatedMetric, 0, 0, 2, 0)
	cubetest.AddMetric[int64](e, "", "visits", 1, 1, 1, 1)
	for query, want := range map[string]string{
		"call.level=9": "solve tiny", "call.level=1&call.open=": "", "call.tab=flat": "tiny",
		"call.level=9&metric=visits": "",
	} {
		var marked []string
		for _, row := range visit(t, e, query).pane(callPane).Rows {
			if row.Estimated {
				marked = append(marked, row.Name)
			}
		}
		if got := strings.Join(marked, " "); got != want {
			t.Errorf("%s: %q are marked, want %q", query, got, want)
		}
	}
}

func TestTrafficCostsWhatItsPixelsDo(t *testing.T) {
	for ranks, want := range map[int32]string{
		4:    "From rank 3 to rank 0\n300 B in 3 messages",
		8192: "From ranks 8128–8191 to ranks 0–63\n300 B in 3 messages",
	} {
		e := cubetest.New("main", int(ranks), 1)
		cubetest.AddMetric(e, "", "time", make([]float64, ranks)...)
		for rank := range ranks {
			e.Traffic = append(e.Traffic, cube.Flow{From: rank, To: (rank + 1) % ranks, Messages: 3, Bytes: 300})
		}
		v := visit(t, e, "system.tab=traffic")
		marks := v.pane(systemPane).Picture.Marks
		x, y := marks[0].X+1, marks[0].Y+marks[0].H-1
		corner := &picture.Box{X0: x, Y0: y, X1: x, Y1: y}
		tip := *v.Do(Action{Do: "hover", Pane: view.System, Box: corner}).Tip
		if !strings.HasPrefix(tip, want) || len(marks) > 100 {
			t.Errorf("%d marks, and the tip %q", len(marks), tip)
		}
		v.Do(Action{Do: "pick", Pane: view.System, Box: corner})
		picked := slices.Collect(v.picked().All())
		if picked[0] != 0 || picked[len(picked)-1] != ranks-1 || v.picked().Has(ranks/2) {
			t.Errorf("picked %v", v.picked())
		}
	}
}
