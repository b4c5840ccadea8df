package explore

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/views/view"
)

const (
	metricPane = view.Metrics
	callPane   = view.Calls
	systemPane = view.System
)

// small has two ranks, and a function that calls itself.
func small() *cube.Experiment {
	e := cubetest.New("main(solve(solve(send) send) report)", 2, 1)
	cubetest.AddMetric[float64](e, "", "work", 1, 1, 2, 4, 10, 20, 3, 1, 5, 5, 4, 4)
	cubetest.AddMetric[float64](e, "work", "wait", 0, 0, 0, 0, 0, 0, 3, 1, 5, 5, 0, 0)
	cubetest.AddMetric[int64](e, "", "count", 1, 1, 1, 1, 2, 2, 4, 4, 1<<60, 1, 1, 1)
	return e
}

// surroundings has one source file, and one other experiment.
type surroundings struct{ other *Profile }

func (surroundings) Source(path string) (string, string, error) {
	if !strings.HasSuffix(path, ".c") {
		return "", "", errors.New("no such file")
	}
	return path, strings.Repeat("int x;\n", 200), nil
}

func (surroundings) Others() []Choice { return []Choice{{Value: "other", Title: "Other"}} }

func (s surroundings) WithOther(_ string, use func(*Profile) error) error { return use(s.other) }

type viewer struct {
	*Session
	t *testing.T
}

func visit(t *testing.T, e *cube.Experiment, query string) viewer {
	return viewer{NewSession(NewProfile(e), surroundings{NewProfile(small())}, query), t}
}

func (v viewer) pane(axis view.Axis) *Pane {
	v.t.Helper()
	page := v.Render()
	if page.Notices != nil {
		v.t.Fatalf("notices: %q", page.Notices)
	}
	return page.Panes[v.view.Position(axis)]
}

// act does something, to the first row of a name if the name is not empty.
func (v viewer) act(axis view.Axis, what, name string, change ...func(*Action)) Reply {
	v.t.Helper()
	a := Action{Do: what, Pane: axis}
	if name != "" {
		rows := v.pane(axis).Rows
		at := slices.IndexFunc(rows, func(row Row) bool { return row.Name == name })
		if at < 0 {
			v.t.Fatalf("no row is named %q", name)
		}
		a.Item = &rows[at].ID
	}
	for _, f := range change {
		f(&a)
	}
	return v.Do(a)
}

func (v viewer) set(axis view.Axis, what, arg string) { v.Do(Action{Do: what, Pane: axis, Arg: arg}) }

func adding(a *Action)    { a.Add = true }
func extending(a *Action) { a.Extend = true }

// want compares a pane with rows such as "main=2 *solve=50", where a star marks a selected one.
func (v viewer) want(axis view.Axis, want string) {
	v.t.Helper()
	if got := describe(v.pane(axis)); got != want {
		v.t.Errorf("%s pane\n got %s\nwant %s", axis, got, want)
	}
}

func describe(p *Pane) string {
	var words []string
	for _, row := range p.Rows {
		word := row.Name + "=" + row.Exact
		if row.Selected {
			word = "*" + word
		}
		words = append(words, word)
	}
	return strings.Join(words, " ")
}
