package study

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"cubist/cube/regression"
	"cubist/cube/scaling"
	"cubist/cube/text"
	"cubist/views/chart"
)

// comparedRuns is how many runs on each side of a step go into its comparison.
const comparedRuns = 5

// Trends is the time of some runs, in the order in which they or their commits came.
type Trends struct {
	View
	ByCommit, HasCommits bool
	Runs                 []Run      // in that order
	Named                []string   // the parameters that all their names have
	Histories            []*History // the longest first
	Shown                []*History
	Steps                []Step // of those that are shown, the latest first
	Mistakes             []string

	places map[string]float64 // on the lower axis, by ID
}

// A History is the runs of one size. Others would differ for no fault of the program's.
type History struct {
	Size   string
	Runs   []Run // those that count
	Others []Run
	Levels []regression.Level
}

// A Step is a lasting change of time.
type Step struct {
	Size   string  `json:"size"`
	Before float64 `json:"before"` // the median of the runs between this step and the next, on either side
	After  float64 `json:"after"`
	Change float64 `json:"change"` // relative
	Last   Run     `json:"last"`   // before it
	First  Run     `json:"first"`  // after it
	// Confirmed is false while a side has just one run.
	Confirmed bool   `json:"confirmed"`
	Compare   string `json:"compare"` // the page of the runs on both sides, below the home
}

var commitKey = regexp.MustCompile(`(?i)commit|revision|git.?(hash|sha)`)

// CommitIn returns the version of the program that a run's metadata names, or "".
func CommitIn(metadata map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		if commitKey.MatchString(key) && !strings.Contains(strings.ToLower(key), "date") {
			return metadata[key]
		}
	}
	return ""
}

var hash = regexp.MustCompile(`^[0-9a-f]{12,}$`)

// ShortCommit abbreviates a hash as Git does.
func (r Run) ShortCommit() string {
	if hash.MatchString(r.Commit) {
		return r.Commit[:7]
	}
	return fmt.Sprintf("%.24s", r.Commit)
}

// When writes the date as the library does.
func (r Run) When() string { return r.Date.Local().Format("2006-01-02 15:04") }

// NewTrends applies a view to some runs.
func NewTrends(runs []Run, v View) *Trends {
	t := &Trends{View: v, Runs: slices.Clone(runs), HasCommits: slices.ContainsFunc(runs, func(r Run) bool { return r.Commit != "" })}
	switch order := v.Get("order"); {
	case order == "commit" && t.HasCommits:
		t.ByCommit = true
	case order == "commit":
		t.Mistakes = append(t.Mistakes, "No run names a commit to order them by.")
	case order != "" && order != "date":
		t.Mistakes = append(t.Mistakes, "“order” must be date or commit.")
	}
	t.order()
	t.split()
	t.Shown = t.Histories[:min(len(t.Histories), chart.Colours)]
	if at := slices.IndexFunc(t.Histories, func(h *History) bool { return h.Size == v.Get("size") }); at >= 0 {
		t.Shown = t.Histories[at : at+1]
	} else if v.Get("size") != "" {
		t.Mistakes = append(t.Mistakes, fmt.Sprintf("No run has the size “%.80s”.", v.Get("size")))
	}
	for _, h := range t.Histories {
		if h.findLevels(t.ByCommit); v.Get("size") == "" || slices.Contains(t.Shown, h) {
			t.Steps = append(t.Steps, h.steps()...)
		}
	}
	slices.SortStableFunc(t.Steps, func(a, b Step) int { return cmp.Compare(t.places[b.First.ID], t.places[a.First.ID]) })
	return t
}

// order places a commit where it was first run. A run without one stands alone.
func (t *Trends) order() {
	slices.SortFunc(t.Runs, func(a, b Run) int { return cmp.Or(a.Date.Compare(b.Date), cmp.Compare(a.Title, b.Title)) })
	t.places = map[string]float64{}
	commits := map[string]float64{}
	for _, run := range t.Runs {
		if t.places[run.ID] = float64(run.Date.Unix()); t.ByCommit {
			commit := cmp.Or(run.Commit, "\x00"+run.ID)
			if _, known := commits[commit]; !known {
				commits[commit] = float64(len(commits))
			}
			t.places[run.ID] = commits[commit]
		}
	}
	slices.SortStableFunc(t.Runs, func(a, b Run) int { return cmp.Compare(t.places[a.ID], t.places[b.ID]) })
}

// split tells sizes apart by processes and threads, and by the numbers that all names have.
func (t *Trends) split() {
	numbers := make([]map[string]float64, len(t.Runs))
	for i, run := range t.Runs {
		numbers[i] = scaling.NumbersIn(run.Title)
	}
	t.Named = slices.DeleteFunc(slices.Sorted(maps.Keys(numbers[0])), func(key string) bool {
		return key == scaling.Processes || key == scaling.Threads ||
			slices.ContainsFunc(numbers, func(named map[string]float64) bool { _, has := named[key]; return !has })
	})
	bySize := map[string]*History{}
	for i, run := range t.Runs {
		parts := []string{cmp.Or(run.Shape, "unknown size")}
		for _, key := range t.Named {
			if t.Get("names") != "ignore" {
				parts = append(parts, key+" "+Number(numbers[i][key]))
			}
		}
		size := strings.Join(parts, ", ")
		if bySize[size] == nil {
			bySize[size] = &History{Size: size}
			t.Histories = append(t.Histories, bySize[size])
		}
		if h := bySize[size]; run.LeftOut == "" {
			h.Runs = append(h.Runs, run)
		} else {
			h.Others = append(h.Others, run)
		}
	}
	slices.SortStableFunc(t.Histories, func(a, b *History) int { return cmp.Compare(len(b.Runs), len(a.Runs)) })
}

func (h *History) findLevels(byCommit bool) {
	var seconds []float64
	for _, run := range h.Runs {
		seconds = append(seconds, run.Seconds)
	}
	h.Levels = regression.Levels(seconds, func(at int) bool {
		return !byCommit || h.Runs[at].Commit == "" || h.Runs[at].Commit != h.Runs[at-1].Commit
	})
}

func (h *History) steps() (steps []Step) {
	for i := 1; i < len(h.Levels); i++ {
		a, b := h.Levels[i-1], h.Levels[i]
		before, after := h.Runs[max(a.From, a.To-comparedRuns):a.To], h.Runs[b.From:min(b.To, b.From+comparedRuns)]
		steps = append(steps, Step{
			Size: h.Size, Before: a.Median, After: b.Median, Change: b.Median/a.Median - 1, Last: h.Runs[a.To-1], First: after[0],
			Confirmed: len(before) > 1 && len(after) > 1, Compare: comparison(before, after),
		})
	}
	return steps
}

// Seconds writes a time.
func Seconds(seconds float64) string { return text.Readable(seconds, "s").String() }

// Signed writes the change.
func (s Step) Signed() string { return text.Readable(100*s.Change, "%").Signed().String() }

// Since names the first run after the step by its commit if that is new, and by its date.
func (s Step) Since() string {
	if s.First.Commit != "" && s.First.Commit != s.Last.Commit {
		return "commit " + s.First.ShortCommit() + " (" + s.First.When() + ")"
	}
	return s.First.When()
}

// Headline tells of the latest step.
func (t *Trends) Headline() string {
	if len(t.Steps) == 0 {
		if longest := len(t.Shown[0].Runs); longest < regression.FewestRuns {
			return fmt.Sprintf("Telling a step from noise takes %d runs of one size, and the most here is %d.", regression.FewestRuns, longest)
		}
		return "No change of time stands out from the noise."
	}
	step, what := t.Steps[0], "runs"
	if len(t.Histories) > 1 {
		what = "runs on " + step.Size
	}
	sentence := fmt.Sprintf("Since %s, %s take %s in place of %s (%s).", step.Since(), what, Seconds(step.After), Seconds(step.Before), step.Signed())
	if !step.Confirmed {
		sentence += " One side has just one run, so this may be chance."
	}
	return sentence
}

// Listing returns the runs that the view is about, the latest first.
func (t *Trends) Listing() []Run {
	runs := slices.Clone(t.Runs)
	if h := t.Shown[0]; h.Size == t.Get("size") {
		runs = slices.DeleteFunc(runs, func(r Run) bool { return !slices.Contains(h.Runs, r) && !slices.Contains(h.Others, r) })
	}
	slices.Reverse(runs)
	return runs
}

// Remarks say what is missing.
func (t *Trends) Remarks() (remarks []string) {
	if leftOut := slices.DeleteFunc(t.Listing(), func(r Run) bool { return r.LeftOut == "" }); len(leftOut) > 0 {
		remarks = append(remarks, leftOutRemark(leftOut))
	}
	if t.Get("size") == "" && len(t.Shown) < len(t.Histories) {
		remarks = append(remarks, fmt.Sprintf("The chart has the %d commonest of %d sizes.", len(t.Shown), len(t.Histories)))
	}
	return remarks
}

// JSON returns all numbers of the page.
func (t *Trends) JSON() any {
	type history struct {
		Size string `json:"size"`
		Runs []Run  `json:"runs"`
	}
	var histories []history
	for _, h := range t.Histories {
		if t.Get("size") == "" || h == t.Shown[0] {
			runs := slices.Concat(h.Runs, h.Others)
			slices.SortStableFunc(runs, func(a, b Run) int { return cmp.Compare(t.places[a.ID], t.places[b.ID]) })
			histories = append(histories, history{h.Size, runs})
		}
	}
	return struct {
		Warnings  []string  `json:"warnings"`
		Histories []history `json:"histories"`
		Steps     []Step    `json:"steps"`
	}{t.Remarks(), histories, t.Steps}
}
