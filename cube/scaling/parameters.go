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
	"unicode"

	"cubist/cube"
	"cubist/cube/compare"
	"cubist/cube/stats"
)

// The parameters that every run has.
const (
	Processes = "p"
	Threads   = "t" // of the process with the most
)

var (
	inName = regexp.MustCompile(`^([A-Za-z]+)=?(\d+(?:\.\d+)?)(?:[._,-]|$)`)
	// serials number runs and versions, and say nothing about their size.
	serials = []string{"r", "rep", "run", "try", "job", "id", "v", "version", "rev", "build", "nightly", "day", "date"}

	errOneSize = errors.New("the points are too few: all runs have one size; name their folders as in app.p64.size25.r1")
)

// A Size is the numbers that describe a run.
type Size struct {
	named map[string]float64
	attrs cube.Attrs
}

// SizeOf reads a run's parameters from its system tree, and from a name such as lulesh.p64.size25.r1, which overrides
// those. The name is that of its file or directory, or else of the directory that holds the file.
func SizeOf(path string, e *cube.Experiment) Size {
	_, threads := e.System.Groups()
	s := Size{map[string]float64{Processes: float64(compare.Processes(&e.System)), Threads: float64(threads)}, e.Attrs}
	path = filepath.Clean(path)
	found := NumbersIn(filepath.Base(path))
	if len(found) == 0 && filepath.Ext(path) == ".cubex" {
		found = NumbersIn(filepath.Base(filepath.Dir(path)))
	}
	maps.Copy(s.named, found)
	return s
}

// NumbersIn returns the parameters in a name such as lulesh.p64.size25.r1.
func NumbersIn(name string) map[string]float64 {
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

// Telling adds to some parameters each that tells more runs apart. One that only follows another, as cells may follow
// processes in weak scaling, is left out.
func Telling(sizes []Size, names ...string) []string {
	return telling(sizes, names, inAll(sizes, sizes[0].names()))
}

func telling(sizes []Size, names, candidates []string) []string {
	distinct := func(names []string) int {
		seen := map[string]bool{}
		for _, s := range sizes {
			var key []float64
			for _, name := range names {
				value, _ := s.Get(name)
				key = append(key, value)
			}
			seen[fmt.Sprint(key)] = true
		}
		return len(seen)
	}
	for _, name := range candidates {
		if more := append(slices.Clip(names), name); distinct(more) > distinct(names) {
			names = more
		}
	}
	return names
}

// names lists the parameters apart from the metadata, the likeliest to matter first.
func (s Size) names() []string {
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(s.named)), func(n string) bool { return n == Processes || n == Threads })
	return slices.Concat([]string{Processes}, others, []string{Threads})
}

func inAll(sizes []Size, names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return slices.ContainsFunc(sizes, func(s Size) bool { _, has := s.Get(name); return !has })
	})
}

// Candidates returns the parameters and the fields of the metadata that all runs have as numbers, and not all alike.
func Candidates(sizes []Size) []string {
	names := sizes[0].names()
	for _, attr := range sizes[0].attrs {
		if !slices.Contains(names, attr.Key) && !isSerial(attr.Key) {
			names = append(names, attr.Key)
		}
	}
	return slices.DeleteFunc(inAll(sizes, names), func(name string) bool {
		first, _ := sizes[0].Get(name)
		return !slices.ContainsFunc(sizes, func(s Size) bool { value, _ := s.Get(name); return value != first })
	})
}

// isSerial reports whether a field of the metadata only numbers runs, as "Job" and "run_id" do.
func isSerial(key string) bool {
	words := strings.FieldsFunc(strings.ToLower(key), func(r rune) bool { return !unicode.IsLetter(r) })
	return !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(serials, word) })
}

// SizeRule says what [ParseSize] takes. Within these bounds no formula overflows.
const SizeRule = "a number from 1e-15 to 1e15"

// ParseSize returns the value of a parameter to predict, or 0.
func ParseSize(typed string) float64 {
	if size, err := strconv.ParseFloat(strings.TrimSpace(typed), 64); err == nil && size >= 1e-15 && size <= 1e15 {
		return size
	}
	return 0
}

// ParsePoint reads values for a design's parameters, as in "p=1024,size=30".
func (d *Design) ParsePoint(typed string) (p Point, err error) {
	wrong := fmt.Errorf("%q must have the form %s=NUMBER, where each is %s", typed, strings.Join(d.Parameters, "=NUMBER,"), SizeRule)
	for pair := range strings.SplitSeq(typed, ",") {
		name, number, _ := strings.Cut(pair, "=")
		k := slices.Index(d.Parameters, strings.TrimSpace(name))
		if k < 0 {
			return p, wrong
		}
		p[k] = ParseSize(number)
	}
	if slices.Contains(p[:len(d.Parameters)], 0) {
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
