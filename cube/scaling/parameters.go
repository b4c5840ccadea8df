package scaling

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/stats"
)

// The parameters that every run has.
const (
	Processes = "p"
	Threads   = "t" // of the process with the most
)

var (
	inName = regexp.MustCompile(`^([A-Za-z]+)=?(\d+(?:\.\d+)?)(?:[._,-]|$)`)
	// serials number runs, and say nothing about their size.
	serials = []string{"r", "rep", "run", "try", "job", "id"}
)

// A Size is the numbers that describe a run.
type Size struct {
	named map[string]float64
	attrs cube.Attrs
}

// SizeOf reads a run's parameters from its system tree, and from a name such as lulesh.p64.size25.r1, which overrides
// those. The name is that of its file or directory, or else of the directory that holds the file.
func SizeOf(path string, e *cube.Experiment) Size {
	processes, threads := e.System.Groups()
	s := Size{map[string]float64{Processes: float64(processes), Threads: float64(threads)}, e.Attrs}
	path = filepath.Clean(path)
	found := numbersIn(filepath.Base(path))
	if len(found) == 0 && filepath.Ext(path) == ".cubex" {
		found = numbersIn(filepath.Base(filepath.Dir(path)))
	}
	maps.Copy(s.named, found)
	return s
}

func numbersIn(name string) map[string]float64 {
	found := map[string]float64{}
	for at := range len(name) {
		if at > 0 && !strings.Contains("._,-", name[at-1:at]) {
			continue
		}
		if match := inName.FindStringSubmatch(name[at:]); match != nil && !slices.Contains(serials, match[1]) {
			found[match[1]], _ = strconv.ParseFloat(match[2], 64) // the pattern has checked it
		}
	}
	return found
}

// Get returns a parameter, which may also be a field of the run's metadata.
func (s Size) Get(name string) (float64, bool) {
	if value, ok := s.named[name]; ok {
		return value, true
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(s.attrs.Get(name)), 64)
	return value, err == nil && stats.Defined(value)
}

// Varying returns the parameters that tell runs apart. One that only follows another, as cells may follow processes in
// weak scaling, is left out.
func Varying(sizes []Size) (names []string, err error) {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(sizes[0].named)), func(n string) bool { return n == Processes || n == Threads })
	distinct := 1
	for _, name := range slices.Concat([]string{Processes}, others, []string{Threads}) {
		if slices.ContainsFunc(sizes, func(s Size) bool { _, has := s.named[name]; return !has }) {
			continue
		}
		seen := map[string]bool{}
		for _, s := range sizes {
			var key []float64
			for _, n := range append(names, name) {
				key = append(key, s.named[n])
			}
			seen[fmt.Sprint(key)] = true
		}
		if len(seen) > distinct {
			names, distinct = append(names, name), len(seen)
		}
	}
	switch {
	case len(names) == 0:
		return nil, errors.New("the points are too few: all runs have one size; name their folders as in app.p64.size25.r1")
	case len(names) > len(Point{}):
		return nil, fmt.Errorf("the runs differ in %s, and a model has two parameters at most", strings.Join(names, ", "))
	}
	return names, nil
}

// ParsePoint reads values for a design's parameters, as in "p=1024,size=30".
func (d *Design) ParsePoint(typed string) (p Point, err error) {
	wrong := fmt.Errorf("%q must have the form %s=NUMBER, with numbers above zero", typed, strings.Join(d.Parameters, "=NUMBER,"))
	for pair := range strings.SplitSeq(typed, ",") {
		name, number, _ := strings.Cut(pair, "=")
		k := slices.Index(d.Parameters, strings.TrimSpace(name))
		if k < 0 {
			return p, wrong
		}
		p[k], _ = strconv.ParseFloat(strings.TrimSpace(number), 64) // zero is refused below
	}
	if slices.ContainsFunc(p[:len(d.Parameters)], func(x float64) bool { return x <= 0 || !stats.Defined(x) }) {
		return p, wrong
	}
	return p, nil
}

// Name writes a point as [Design.ParsePoint] reads it.
func (d *Design) Name(p Point) string {
	var pairs []string
	for k, name := range d.Parameters {
		pairs = append(pairs, name+"="+strconv.FormatFloat(p[k], 'f', -1, 64))
	}
	return strings.Join(pairs, ",")
}
