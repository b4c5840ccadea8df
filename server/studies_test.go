package server

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/cubex"
	"cubist/cube/pieces"
	"cubist/server/library"
	"cubist/views/study"
)

func init() {
	for _, page := range []string{"/scaling", "/api/scaling", "/trends", "/api/trends"} {
		accessCases = append(accessCases,
			accessCase{route: "GET " + page, allowed: lookers, path: page + "?run={id}"},
			accessCase{route: "GET " + page, allowed: members, path: page + "?app=x"})
	}
}

// writeRun has a second of serial work on each main thread, and some seconds of parallel work on every thread.
func writeRun(t *testing.T, folder, name string, processes, threads int, parallel float64, attrs ...cube.Attr) {
	e, cells := cubetest.New("main(<solve>)", processes, threads), make([]float64, processes*threads)
	for process := range processes {
		cells[process*threads] = 1
	}
	cubetest.AddMetric(e, "", "time", append(cells, slices.Repeat([]float64{parallel}, len(cells))...)...)
	e.Attrs = attrs
	var profile strings.Builder
	must(t, cubex.Write(&profile, e))
	must(t, os.WriteFile(filepath.Join(folder, name+".cubex"), []byte(profile.String()), 0o600))
}

var crashed = cube.Attr{Key: pieces.IncompleteKey, Value: "rank 1 crashed"}

func startSummarized(t *testing.T, folder string) site {
	s := start(t, folder)
	for slices.ContainsFunc(s.library.All(), func(e *library.Experiment) bool { return !e.IsSummarized() }) {
		s.library.Refresh()
		time.Sleep(5 * time.Millisecond)
	}
	return s
}

func (s site) decoded[T any](path string) (document T) {
	s.t.Helper()
	answer := s.asOwner(path)
	if err := json.Unmarshal([]byte(answer.body), &document, json.MatchCaseInsensitiveNames(true)); err != nil || answer.status != http.StatusOK {
		s.t.Fatalf("%s: %v: %s", path, err, answer.body)
	}
	return document
}

type modelled struct {
	Callpath []string
	Formula  string
	Value    float64
	Measured []struct {
		Values                    []float64
		Mean, SpeedUp, Efficiency float64
	}
}

type scaled struct {
	Law        string
	Parameters []string
	Warnings   []string
	Whole      modelled
	Paths      []modelled
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestScalingAgainstThreadsFollowsAmdahl(t *testing.T) {
	folder := t.TempDir()
	for threads := 1; threads <= 16; threads *= 2 {
		writeRun(t, folder, fmt.Sprint("app.job", threads), 2, threads, 64/float64(threads), cube.Attr{Key: "Cores used", Value: fmt.Sprint(2 * threads)})
	}
	writeRun(t, folder, "app.job99", 2, 16, 0.01, crashed)
	s := startSummarized(t, folder)

	got := s.decoded[scaled]("/api/scaling?app=app&at=128")
	if last := got.Whole.Measured[4]; got.Law != "strong" || got.Whole.Formula != "1 + 64 * t^-1" || !near(got.Whole.Value, 1.5) ||
		!slices.Equal(last.Values, []float64{5}) || !near(last.SpeedUp, 13) || !near(last.Efficiency, 13.0/16) {
		t.Errorf("the whole is %+v", got)
	}
	if !slices.Equal(got.Paths[0].Callpath, []string{"main"}) || !strings.Contains(got.Warnings[0], "rank 1 crashed") {
		t.Errorf("the serial part must lead, and the crash be named: %+v", got)
	}
	if got = s.decoded[scaled]("/api/scaling?app=app&at=4&by=Cores+used&law=weak"); got.Paths[0].Formula != "128 * Cores used^-1" ||
		!near(got.Whole.Measured[4].Efficiency, 13) {
		t.Errorf("against a field of the metadata, it is %+v", got)
	}
	if got = s.decoded[scaled]("/api/scaling?app=app&over=mean"); !strings.Contains(strings.Join(got.Warnings, ""), "sum of its threads") ||
		got.Whole.Measured[4].SpeedUp != 0 || got.Law != "strong" {
		t.Errorf("sums of threads give %+v", got)
	}

	if page := s.asOwner("/scaling?app=app&metric=mpi").body; !strings.Contains(page, "has no such time") {
		t.Errorf("a metric that is zero gives the page %s", page)
	}

	writeRun(t, folder, "app.job16", 2, 16, 7)
	if got = s.decoded[scaled]("/api/scaling?app=app"); got.Whole.Measured[4].Mean != 8 {
		t.Errorf("after its file has changed, a run has %+v", got.Whole.Measured[4])
	}

	for _, mistake := range []string{"at=0", "at=NaN", "at=1e300", "by=x", "lines=t", "law=x", "call=9", "top=-1", "over=x", "metric=x"} {
		api, page := s.asOwner("/api/scaling?app=app&"+mistake), s.asOwner("/scaling?app=app&"+mistake)
		if api.status != http.StatusBadRequest || page.status != http.StatusOK || strings.Contains(page.body, "<solve>") {
			t.Errorf("%s gives %d and %d: %s", mistake, api.status, page.status, api.body)
		}
	}
}

func TestEachLineHasAModelWhereTwoParametersHaveNone(t *testing.T) {
	folder := t.TempDir()
	for _, size := range []float64{10, 40} {
		for p := 1; p <= 4; p *= 2 {
			writeRun(t, folder, fmt.Sprintf("app.p%d.size%g", p, size), p, 1, size/float64(p))
		}
	}
	s := startSummarized(t, folder)
	for query, want := range map[string]string{"": "1 + 40 * p^-1", "&line=10": "1 + 10 * p^-1", "&by=size": ""} {
		if got := s.decoded[scaled]("/api/scaling?app=app" + query); got.Whole.Formula != want || len(got.Parameters) != 2 || len(got.Paths) != 2 {
			t.Errorf("%q gives %+v", query, got)
		}
		if page := s.asOwner("/scaling?app=app" + query).body; strings.Contains(page, "NaN") || !strings.Contains(page, "&lt;solve&gt;") {
			t.Errorf("%q gives the page %s", query, page)
		}
	}
	if got := s.decoded[scaled]("/api/scaling?app=app&lines=-"); !strings.Contains(strings.Join(got.Warnings, ""), "differ in size") {
		t.Errorf("sizes that count as repetitions get the warnings %q", got.Warnings)
	}
}

func TestATrendHasStepsOnlyAmongLikeRuns(t *testing.T) {
	folder := t.TempDir()
	on := func(day int, commit string) []cube.Attr {
		return []cube.Attr{{Key: "Started", Value: fmt.Sprintf("2026-11-%02dT03:00:00Z", day)}, {Key: "Git commit", Value: commit}}
	}
	for i, seconds := range []float64{9, 9.1, 8.9, 9, 14, 14.1, 13.9} {
		writeRun(t, folder, fmt.Sprint("app.job", i), 2, 1, seconds, on(1+i, fmt.Sprint("c", i/2))...)
	}
	writeRun(t, folder, "app.job7", 2, 1, 0.5, append(on(8, "c3"), crashed)...)
	writeRun(t, folder, "app.job8", 4, 1, 3, on(9, "c3")...)
	writeRun(t, folder, "app.job9", 2, 1, 9, on(10, "c0")...) // as in a bisection
	s := startSummarized(t, folder)

	type trend struct{ Steps []study.Step }
	steps := s.decoded[trend]("/api/trends?app=app&order=commit").Steps
	if len(steps) != 1 || steps[0].Before != 10 || steps[0].After != 15 || steps[0].First.Commit != "c2" || !steps[0].Confirmed {
		t.Fatalf("by commit, the steps are %+v", steps)
	}
	if page := s.asOwner("/" + steps[0].Compare); page.status != http.StatusOK || !strings.Contains(steps[0].Compare, "sides=AAAAABBB") {
		t.Errorf("%s gives %d", steps[0].Compare, page.status)
	}
	if steps = s.decoded[trend]("/api/trends?app=app").Steps; len(steps) != 2 || steps[0].Confirmed || steps[0].After != 10 {
		t.Errorf("by date, the steps are %+v", steps)
	}
}

func TestAJobsNumberIsNoSizeButOtherMetadataIs(t *testing.T) {
	folder := t.TempDir()
	for i, p := range []int{2, 2, 2, 4} {
		job := cube.Attr{Key: "Job", Value: fmt.Sprint(4711 + i)}
		writeRun(t, folder, fmt.Sprint("same.r", i), 2, 1, 5, job)
		writeRun(t, folder, fmt.Sprint("mixed.r", i), p, 1, 5, job, cube.Attr{Key: "Cells", Value: fmt.Sprint(10 << i)})
	}
	s := startSummarized(t, folder)
	if page := s.asOwner("/scaling?app=same").body; !strings.Contains(page, "These runs show no scaling") {
		t.Errorf("runs of one size give the page %s", page)
	}
	if got := s.decoded[scaled]("/api/scaling?app=mixed"); !strings.Contains(strings.Join(got.Warnings, ""), "differ in Cells count") {
		t.Errorf("problems that count as repetitions get the warnings %q", got.Warnings)
	}
}

func TestTheLongestLineIsShownFirst(t *testing.T) {
	folder := t.TempDir()
	for _, at := range [][2]int{{1, 16}, {2, 16}, {4, 16}, {1, 32}, {1, 64}} {
		writeRun(t, folder, fmt.Sprintf("app.p%d.size%d", at[0], at[1]), at[0], 1, float64(at[1]/at[0]))
	}
	if got := startSummarized(t, folder).decoded[scaled]("/api/scaling?app=app"); got.Law != "strong" || !near(got.Whole.Measured[2].SpeedUp, 17.0/5) {
		t.Errorf("the whole is %+v", got)
	}
}

func TestAProgramThatDoesNotScaleIsNotJustCalledEfficient(t *testing.T) {
	folder := t.TempDir()
	for p := 1; p <= 4; p *= 2 {
		writeRun(t, folder, fmt.Sprint("app.p", p), p, 1, 9)
	}
	s := startSummarized(t, folder)
	for query, want := range map[string]bool{"": true, "&law=weak": false} {
		if got := s.decoded[scaled]("/api/scaling?app=app" + query).Warnings; strings.Contains(strings.Join(got, ""), "efficiency of 25%") != want {
			t.Errorf("%q gets the warnings %q", query, got)
		}
	}
}

func TestARunThatIsNamedTwiceCountsOnce(t *testing.T) {
	folder := t.TempDir()
	writeRun(t, folder, "trace", 2, 1, 9)
	s := startSummarized(t, folder)
	e := s.library.All()[0]
	got := s.decoded[struct{ Histories []study.History }]("/api/trends?run=" + e.ID + "&run=" + e.Reports[0].ID)
	if e.ID == e.Reports[0].ID || len(got.Histories[0].Runs) != 1 {
		t.Errorf("%s and %s give %+v", e.ID, e.Reports[0].ID, got)
	}
}
