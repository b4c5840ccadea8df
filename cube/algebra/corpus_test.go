package algebra_test

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/load"
)

var lineInName = regexp.MustCompile(`(@[^ :]+:)(\d+)`)

// rebuild changes a profile as building its program elsewhere would, under another name and with some lines put in
// front of each file, and then running it on other hosts.
func rebuild(e *cube.Experiment) {
	const shift = 7
	move := func(file *string, lines ...*int) {
		if path.Ext(*file) != "" {
			*file = path.Join("/other/build", *file)
		}
		for _, line := range lines {
			if *line > 0 {
				*line += shift
			}
		}
	}
	for i := range e.Regions {
		r := &e.Regions[i]
		move(&r.File, &r.Begin, &r.End)
		if at := lineInName.FindStringSubmatch(r.Name); at != nil {
			line, _ := strconv.Atoi(at[2])
			r.Name = lineInName.ReplaceAllLiteralString(r.Name, fmt.Sprint(at[1], line+shift))
			r.MangledName = r.Name
		}
	}
	for _, site := range e.Calls.Sites {
		move(&site.File, &site.Line)
	}
	if root := &e.Regions[e.Calls.Region[0]]; root.Role == "artificial" && !e.Calls.IsLeaf(0) {
		root.Name, root.MangledName = "renamed.exe", "renamed.exe"
	}
	for n := range e.System.Nodes {
		if node := &e.System.Nodes[n]; !node.Group {
			node.Name = fmt.Sprint("host", n)
		}
	}
}

func TestEveryRealProfileMatchesItsRebuiltSelf(t *testing.T) {
	for _, file := range cubetest.Profiles(t) {
		t.Run(filepath.Join(filepath.Base(filepath.Dir(file)), filepath.Base(file)), func(t *testing.T) {
			open := func() *cube.Experiment {
				e, err := load.Open(file)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { e.Close() })
				return e
			}
			a, b := open(), open()
			rebuild(b)
			result, matches, err := diff(named(a, b)...)
			if err != nil {
				t.Fatal(err)
			}
			if result.Calls.Len() != a.Calls.Len() || len(result.System.Locations) != len(a.System.Locations) {
				t.Fatal(matches)
			}
			for _, m := range result.Metrics.List {
				own := ownValues(t, result, m.Name)
				if call := slices.IndexFunc(own, func(v float64) bool { return v < 0 || v > 0 }); call >= 0 {
					t.Errorf("%s of call path %d is %v", m.Name, call, own[call])
				}
			}
		})
	}
}
