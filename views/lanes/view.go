// Package lanes works out what the timeline page shows of one or two traces: the lanes that fit its canvas, what lies
// under the pointer, and the summaries of an interval. The script only paints.
package lanes

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cubist/measure/otf2"
	"cubist/views/view"
)

// A View is what the page's query says. Times are seconds since the start of the first trace.
type View struct {
	Zoom     *view.Interval // nil leaves it to the scene
	Selected *view.Interval
	Rows     [2]otf2.LocationID // the first, and one past the last; zero for all
	Stacks   []otf2.LocationID  // which are unfolded; nil leaves that to the layout
	Counters []string
	Hidden   []string // of the Layers
	Find     string
	Pick     *Pick
	Tab      string
	Shift    float64 // how much later the second trace is drawn

	// Waits narrows the list of waits to a metric and a place in the code. Wait is the one that is shown, from 1.
	Waits view.Spot
	Wait  int

	query url.Values
}

// A Pick names a visit by a moment within it. Level 0 stands for the innermost.
type Pick struct {
	Run      int
	Location otf2.LocationID
	Level    int
	Time     float64
}

func (p Pick) String() string {
	return fmt.Sprintf("%d,%d,%d,%s", p.Run, p.Location, p.Level, strconv.FormatFloat(p.Time, 'f', -1, 64))
}

// A Layer is drawn over the lanes, unless it is hidden.
type Layer struct{ Name, Title string }

// Layers lists them in the order of the toolbar.
var Layers = []Layer{
	{"messages", "Messages"}, {"collectives", "Collectives"}, {"waits", "Waits"}, {"critical", "Critical path"},
}

// Parse reads a query. Its error names the parts that it had to pass over.
func Parse(query url.Values) (v View, err error) {
	v = View{
		Counters: query["counter"], Hidden: strings.Split(query.Get("hide"), ","), Find: strings.TrimSpace(query.Get("find")),
		Tab: query.Get("tab"), Waits: view.Spot{Metric: query.Get("metric"), CallPath: query["path"], Region: query.Get("region")},
		query: query,
	}
	if !query.Has("hide") {
		v.Hidden = []string{"critical"}
	}
	var faults []string
	read := func(key string, take func(numbers []float64) bool) {
		if numbers, ok := parseNumbers(query.Get(key)); query.Has(key) && (!ok || !take(numbers)) {
			faults = append(faults, key)
		}
	}
	for key, into := range map[string]**view.Interval{"zoom": &v.Zoom, "select": &v.Selected} {
		if *into, err = view.ParseInterval(query.Get(key)); err != nil {
			faults = append(faults, key)
		}
	}
	read("rows", func(n []float64) bool {
		if len(n) == 2 && areCounts(n) && n[0] <= n[1] {
			v.Rows = [2]otf2.LocationID{otf2.LocationID(n[0]), otf2.LocationID(n[1]) + 1}
		}
		return v.Rows[1] > 0
	})
	read("stack", func(n []float64) bool {
		if areCounts(n) {
			v.Stacks = []otf2.LocationID{}
			for _, id := range n {
				v.Stacks = append(v.Stacks, otf2.LocationID(id))
			}
		}
		return v.Stacks != nil
	})
	read("visit", func(n []float64) bool {
		if len(n) == 4 && areCounts(n[:3]) {
			v.Pick = &Pick{int(n[0]), otf2.LocationID(n[1]), int(n[2]), n[3]}
		}
		return v.Pick != nil
	})
	read("shift", func(n []float64) bool {
		if len(n) == 1 {
			v.Shift = n[0]
		}
		return len(n) == 1
	})
	read("wait", func(n []float64) bool {
		if len(n) == 1 && areCounts(n) {
			v.Wait = int(n[0])
		}
		return v.Wait > 0
	})
	if slices.Sort(faults); faults != nil {
		return v, fmt.Errorf("part of the link is damaged and was left out: %s", strings.Join(faults, ", "))
	}
	return v, nil
}

func parseNumbers(list string) (numbers []float64, ok bool) {
	for word := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' }) {
		n, err := strconv.ParseFloat(word, 64)
		if err != nil || !(math.Abs(n) <= view.MaxSeconds) {
			return nil, false
		}
		numbers = append(numbers, n)
	}
	return numbers, true
}

func areCounts(numbers []float64) bool {
	return !slices.ContainsFunc(numbers, func(n float64) bool { return n < 0 || n > 1<<30 || n != math.Trunc(n) })
}

// Shows reports whether a layer is drawn.
func (v *View) Shows(layer string) bool { return !slices.Contains(v.Hidden, layer) }

// With returns the view's query with some keys, each followed by its value, changed. An empty value removes its key.
func (v *View) With(pairs ...string) string {
	query := maps.Clone(v.query)
	for _, key := range []string{"dark", "back"} { // the script adds these to its requests
		query.Del(key)
	}
	for pair := range slices.Chunk(pairs, 2) {
		if query.Set(pair[0], pair[1]); pair[1] == "" {
			query.Del(pair[0])
		}
	}
	return strings.ReplaceAll(query.Encode(), "%2C", ",")
}
