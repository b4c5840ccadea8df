package scaling

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"cubist/cube/cubetest"
)

func design(t testing.TB, repetitions int, first, second []float64) (*Design, []Point) {
	t.Helper()
	parameters := []string{"p", "n"}
	if second == nil {
		parameters, second = parameters[:1], []float64{0}
	}
	var runs []Point
	for _, p := range first {
		for _, n := range second {
			runs = append(runs, slices.Repeat([]Point{{p, n}}, repetitions)...)
		}
	}
	d, err := NewDesign(parameters, runs)
	if err != nil {
		t.Fatal(err)
	}
	return d, runs
}

func measure(runs []Point, random *rand.Rand, noise float64, law func(Point) float64) (values []float64) {
	for _, p := range runs {
		values = append(values, law(p)*(1+noise*random.NormFloat64()))
	}
	return values
}

var (
	ranks = []float64{4, 8, 16, 32, 64}
	sizes = []float64{10, 20, 40, 80, 160}
)

func TestExactLawsAreRecoveredExactly(t *testing.T) {
	d, runs := design(t, 1, ranks, nil)
	random := rand.New(rand.NewPCG(1, 1))
	for _, growth := range growths {
		law := func(p Point) float64 { return 3 + 0.25*growth.at(p[0]) }
		m, far := d.Fit(measure(runs, random, 0, law)), Point{4096}
		if want := "3 + 0.25 * " + (Term{growth}).Text(d.Parameters); m.Formula() != want || math.Abs(m.At(far).Value/law(far)-1) > 1e-6 {
			t.Errorf("%s came out as %s, with %v", want, m.Formula(), m.At(far))
		}
	}
	for want, law := range map[string]func(Point) float64{
		"1 + 900 * p^-1 + 0.5 * p": func(p Point) float64 { return 1 + 900/p[0] + p[0]/2 },
		"7":                        func(Point) float64 { return 7 }, "2 * p": func(p Point) float64 { return 2 * p[0] },
	} {
		if got := d.Fit(measure(runs, random, 0, law)).Formula(); got != want {
			t.Errorf("%s came out as %s", want, got)
		}
	}
}

const noise = 0.02

// A seeded case is a constant plus one growth. The constant is random, up to the growth's size at the middle point.
type seeded struct {
	growth Growth
	law    func(Point) float64
	values []float64
}

// laws are the constant and every growth that a formula can have.
var laws = append([]Growth{{}}, growths...)

func seededCases(runs []Point) (cases []seeded) {
	random := rand.New(rand.NewPCG(2, 2))
	for _, growth := range laws {
		for range 100 {
			constant := random.Float64() * growth.at(runs[len(runs)/2][0])
			law := func(p Point) float64 { return constant + growth.at(p[0]) }
			cases = append(cases, seeded{growth, law, measure(runs, random, noise, law)})
		}
	}
	return cases
}

func TestGrowthIsRecoveredFromNoisyRuns(t *testing.T) {
	for _, c := range []struct {
		sizes       []float64
		repetitions int
		least       float64 // share of all laws
	}{
		{ranks, 1, 0.75}, // too close to tell all apart: see BenchmarkBestPossibleRecovery
		{ranks, 5, 0.9},
		{[]float64{4, 16, 64, 256, 1024}, 1, 0.9},
		{[]float64{2, 4, 8, 16, 32, 64, 128, 256}, 1, 0.9},
	} {
		d, runs := design(t, c.repetitions, c.sizes, nil)
		var right, all [2]float64 // of the plain laws, and of all
		covered, far := 0.0, Point{4 * slices.Max(c.sizes)}
		for _, seeded := range seededCases(runs) {
			m := d.Fit(seeded.values)
			for kind := range all {
				if kind == 1 || seeded.growth.rarity == 0 {
					if all[kind]++; len(m.Terms()) < 2 && append(m.Terms(), Term{})[0][0] == seeded.growth {
						right[kind]++
					}
				}
			}
			if at, truth := m.At(far), seeded.law(far); at.Low <= truth && truth <= at.High {
				covered++
			}
		}
		t.Logf("%v × %d: %.1f%% of plain laws, %.1f%% of all; the band has the truth in %.1f%%",
			c.sizes, c.repetitions, 100*right[0]/all[0], 100*right[1]/all[1], 100*covered/all[1])
		if right[0] < 0.9*all[0] || right[1] < c.least*all[1] || covered < 0.9*all[1] {
			t.Error("that is too few")
		}
	}
}

// The best possible choice is the likeliest law for one who knows the noise, and how the constants were drawn.
func BenchmarkBestPossibleRecovery(b *testing.B) {
	const constants = 40
	_, runs := design(b, 1, ranks, nil)
	shapes := map[Growth][][]float64{}
	for _, growth := range laws {
		for i := range constants {
			var logs []float64
			for _, p := range ranks {
				logs = append(logs, math.Log((float64(i)+0.5)/constants*growth.at(ranks[2])+growth.at(p)))
			}
			shapes[growth] = append(shapes[growth], logs)
		}
	}
	cases, right := seededCases(runs), 0.0
	for _, seeded := range cases {
		var logs []float64
		for _, v := range seeded.values {
			logs = append(logs, math.Log(v))
		}
		likelihood := map[Growth]float64{}
		for growth, all := range shapes {
			for _, shape := range all {
				var sum, squares float64
				for i, v := range logs {
					sum, squares = sum+v-shape[i], squares+(v-shape[i])*(v-shape[i])
				}
				likelihood[growth] += math.Exp((sum*sum/float64(len(logs)) - squares) / (2 * noise * noise)) // at any scale
			}
		}
		if likelihood[seeded.growth] == slices.Max(slices.Collect(maps.Values(likelihood))) {
			right += 100 / float64(len(cases))
		}
	}
	b.ReportMetric(right, "%right")
}

func TestTwoParameters(t *testing.T) {
	d, runs := design(t, 3, ranks, sizes)
	random := rand.New(rand.NewPCG(3, 3))
	for want, law := range map[string]func(Point) float64{
		"p^-1 * n^2":     func(p Point) float64 { return 5 + p[1]*p[1]/p[0] },
		"log2(p), n":     func(p Point) float64 { return 1 + 10*math.Log2(p[0]) + p[1] },
		"n, log2(p) * n": func(p Point) float64 { return 1 + 3*p[1] + p[1]*math.Log2(p[0]) },
		"n^3":            func(p Point) float64 { return 100 + p[1]*p[1]*p[1] },
		"":               func(Point) float64 { return 4 },
	} {
		right := 0
		for range 50 {
			var terms []string
			for _, term := range d.Fit(measure(runs, random, noise, law)).Terms() {
				terms = append(terms, term.Text(d.Parameters))
			}
			if strings.Join(terms, ", ") == want {
				right++
			}
		}
		if right < 45 {
			t.Errorf("%q was found in %d of 50 cases", want, right)
		}
	}
}

func TestASumKeepsWhatOneFormulaWouldMiss(t *testing.T) {
	d, runs := design(t, 1, ranks, nil)
	random, far := rand.New(rand.NewPCG(5, 5)), Point{4096}
	var parts []Ranked
	whole, truth := make([]float64, len(runs)), 0.0
	for _, law := range []func(Point) float64{
		func(p Point) float64 { return 900 / p[0] }, func(p Point) float64 { return 3 * math.Log2(p[0]) },
		func(p Point) float64 { return 1e-4 * p[0] * p[0] },
	} {
		values := measure(runs, random, 0, law)
		floats.Add(whole, values)
		parts, truth = append(parts, Ranked{Model: d.Fit(values)}), truth+law(far)
	}
	sum := Sum(d.Fit(whole), parts)
	if at := sum.At(far); math.Abs(at.Value/truth-1) > 1e-6 || at.Low > truth || at.High < truth {
		t.Errorf("%s gives %v, want %g", sum.Formula(), at, truth)
	}
}

func TestAPartThatRunsOutTakesNothingFromASum(t *testing.T) {
	d, runs := design(t, 1, ranks, nil)
	work := measure(runs, rand.New(rand.NewPCG(1, 1)), 0, func(p Point) float64 { return 640/p[0] - 5 })
	rest, whole := slices.Repeat([]float64{3}, len(runs)), make([]float64, len(runs))
	sum := Sum(d.Fit(floats.AddTo(whole, work, rest)), []Ranked{{Model: d.Fit(work)}, {Model: d.Fit(rest)}})
	for p, want := range map[float64]float64{64: 8, 4096: 3} {
		if got := sum.Value(Point{p}); math.Abs(got-want) > 1e-9 {
			t.Errorf("%s gives %g at %g, want %g", sum.Formula(), got, p, want)
		}
	}
}

func TestTooFewPoints(t *testing.T) {
	if _, err := NewDesign([]string{"p"}, []Point{{1}, {2}, {2}, {2}}); err == nil || !strings.Contains(err.Error(), "2 values of p") {
		t.Errorf("two sizes give %v", err)
	}
	if few, _ := design(t, 1, ranks[:4], nil); len(few.Warnings) != 1 {
		t.Errorf("four sizes give %q", few.Warnings)
	}
}

func TestParametersComeFromNamesAndRuns(t *testing.T) {
	for want, paths := range map[string][]string{
		"p":      {"a.p2.cells20.r1", "a.p4.cells40.r1", "a.p4.cells40.r2"},
		"p size": {"x/a.p2.size2.5/profile.cubex", "x/a.p4.size2.5/profile.cubex", "x/a.p4.size2.75/profile.cubex"},
		"n":      {"heat_n=10_run1/", "heat_n=20_run2/", "heat_n=20_run3/"},
		"":       {"run1", "run2"},
	} {
		var all []Size
		for _, path := range paths {
			all = append(all, SizeOf(path, cubetest.New("main", 2, 1)))
		}
		if got := Telling(all); strings.Join(got, " ") != want {
			t.Errorf("%v vary in %v, want %s", paths, got, want)
		}
	}
}

func BenchmarkFit(b *testing.B) {
	for name, second := range map[string][]float64{"one parameter": nil, "two parameters": sizes} {
		d, runs := design(b, max(1, 5-len(second)), ranks, second)
		values := measure(runs, rand.New(rand.NewPCG(4, 4)), noise, func(p Point) float64 { return 9 + p[0]*(1+p[1]) })
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d.Fit(values)
			}
		})
	}
}
