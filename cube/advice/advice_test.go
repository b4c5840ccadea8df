package advice_test

import (
	"encoding/json/v2"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/cube/advice"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/cube/pieces"
	"cubist/cube/remap"
)

func TestPhasesThatCancelAreFoundApart(t *testing.T) {
	r := opposed().report(t)
	var got []string
	for _, f := range r.Findings {
		got = append(got, f.Main.String())
		if f.Seconds != 4 {
			t.Errorf("%s has %v s", f.Title, f.Seconds)
		}
	}
	if slices.Sort(got); !slices.Equal(got, []string{
		"Computation in main › fluid › solve, on rank 0", "Computation in main › particles › push, on rank 1",
	}) {
		t.Errorf("the evidence is %q", got)
	}
}

func TestOneLossIsReportedOnce(t *testing.T) {
	for name, c := range map[string]struct {
		seconds float64
		*sketch
	}{
		"a measured wait is not inferred again": {3, late("mpi_latesender", "MPI_Recv")},
		"one cause with two effects": {
			3, draw("main(solve MPI_Recv MPI_Barrier)", 2, 1).time("solve", 1, 4).
				waits("mpi_latesender", "MPI_Recv", 2, 0).waits("mpi_barrier_wait", "MPI_Barrier", 1, 0),
		},
		"threads idle while their master waits": {
			2 * 3, draw("main(parallel MPI_Barrier)", 2, 2).time("parallel", 1, 1, 4, 4).time("MPI_Barrier", 3, 0, 0, 0),
		},
		"two counters for one loop": {5, counted("PAPI_L3_TCM", 2.5e8).set("PAPI_L2_DCM", "solve", 1e9)},
	} {
		if r := c.report(t); len(r.Findings) != 1 || !near(r.Findings[0].Seconds, c.seconds) {
			t.Errorf("%s: want one finding of %v s:\n%s", name, c.seconds, printed(r))
		}
	}
}

func TestWhatCostsNothingIsNoFinding(t *testing.T) {
	for name, s := range map[string]*sketch{
		"different jobs of one length":  draw("main(a b MPI_Barrier)", 2, 1).time("a", 5, 1).time("b", 1, 5).time("MPI_Barrier", 0.01),
		"start-up":                      draw("main(MPI_Init solve)", 2, 1).time("MPI_Init", 5, 3).time("solve", 1),
		"under one percent":             draw("main(solve MPI_Barrier)", 2, 1).time("solve", 100, 101).time("MPI_Barrier", 1, 0),
		"joining threads":               even("pthread_join"),
		"a tool's work in MPI_Finalize": draw("main(solve MPI_Finalize(MPI_File_open))", 2, 1).time("solve", 1).time("MPI_Finalize", 1).time("MPI_File_open", 1),
		"good counters":                 counted("PAPI_TOT_INS", 40e9).set("PAPI_TOT_CYC", "solve", 20e9).set("PAPI_L3_TCM", "solve", 1e6),
	} {
		if r := s.report(t); len(r.Findings) > 0 || !strings.Contains(printed(r), advice.NoFindings) {
			t.Errorf("%s:\n%s", name, printed(r))
		}
	}
}

// Whatever the times, findings claim no more than is lost, and the efficiencies multiply to their parents.
func TestTheLedgerHoldsForRandomRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 100 {
		ranks, threads := 1+random.IntN(5), 1+random.IntN(3)
		s := draw("main(MPI_Init a(f MPI_Recv) b(parallel(g critical join) MPI_Allreduce) MPI_Finalize)", ranks, threads)
		useful, traced := 0.0, random.IntN(2) == 0
		for call := range strings.FieldsSeq("MPI_Init f MPI_Recv parallel g critical join MPI_Allreduce MPI_Finalize") {
			seconds, scale := make([]float64, ranks*threads), random.ExpFloat64()
			for i := range seconds {
				if i%threads == 0 || strings.Contains("parallel g critical join", call) {
					seconds[i] = scale * random.Float64()
				}
				if call == "f" || call == "g" || call == "parallel" {
					useful += seconds[i]
				}
			}
			if s.time(call, seconds...); traced && call == "MPI_Recv" {
				s.set("mpi_latesender", call, seconds...)
			}
		}
		r := s.report(t)
		if claimed := checkReport(t, r); claimed > (r.Total-useful)*(1+1e-9) {
			t.Fatalf("findings claim %v s of the %v that are lost:\n%s", claimed, r.Total-useful, printed(r))
		}
	}
}

// checkReport checks what holds for any report, and returns the seconds of all its findings.
func checkReport(t *testing.T, r *advice.Report) (claimed float64) {
	t.Helper()
	for i, f := range r.Findings {
		if claimed += f.Seconds; !(f.Seconds > 0) || i > 0 && f.Seconds > r.Findings[i-1].Seconds || r.Find(f.Key) != f {
			t.Errorf("%s is out of order, or its key is another's", f.Title)
		}
		for _, broken := range []string{"NaN", "Inf ", "%!", "  ", " .", " ,"} {
			if strings.Contains(f.Title+f.Brief+f.Advice, broken) {
				t.Errorf("%q has %q", f.Title+f.Brief, broken)
			}
		}
	}
	if claimed > r.Total {
		t.Errorf("findings claim %v of %v s", claimed, r.Total)
	}
	parallel, _ := r.Efficiencies.Get("parallel")
	balance, _ := r.Efficiencies.Get("load_balance")
	if communication, _ := r.Efficiencies.Get("communication"); !near(parallel, balance*communication) {
		t.Errorf("the efficiencies are %v", r.Efficiencies)
	}
	if _, err := json.Marshal(r.Document("", "")); err != nil {
		t.Error(err)
	}
	return claimed
}

func diagnose(t testing.TB, path string) (*advice.Report, error) {
	t.Helper()
	stored, err := load.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = stored.Close() })
	e, err := remap.Apply(stored)
	if err != nil {
		t.Fatal(err)
	}
	return advice.Of(e)
}

func TestEveryProfileOfTheCorpusGetsSoundAdvice(t *testing.T) {
	for _, path := range cubetest.Profiles(t) {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
			if r, err := diagnose(t, path); err == nil {
				checkReport(t, r)
			} else if !errors.Is(err, advice.ErrNoTime) {
				t.Error(err)
			}
		})
	}
}

func TestSentencesDoNotMislead(t *testing.T) {
	for want, s := range map[string]*sketch{
		"in main itself. If its functions": draw("app(main(MPI_Barrier))", 2, 1).time("main", 4).time("MPI_Barrier", 0.01),
		"The code in main itself takes":    draw("main(MPI_Barrier)", 2, 1).time("main", 1, 4).time("MPI_Barrier", 3, 0),
		"f in a runs only on rank 1": draw("main(a(f MPI_Barrier) b(f))", 2, 1).time("a/f", 0, 3).time("b/f", 2).
			time("MPI_Barrier", 3, 0),
		"wait in MPI_Barrier in step.": draw("main(step(solve iteration=0(MPI_Barrier) iteration=1(MPI_Barrier)))", 2, 1).
			time("solve", 1, 5).time("iteration=0/MPI_Barrier", 2, 0).time("iteration=1/MPI_Barrier", 2, 0),
		"Loss: Point-to-point (MPI) in main › step › MPI_Send": even("MPI_Send"),
		"First move work from rank 1":                          late("mpi_latereceiver", "MPI_Send"),
		"part of the computation is solve":                     draw("main(solve cell)", 1, 1).time("solve", 4).time("cell", 5).visits("cell", 1e8),
	} {
		if got := strings.Join(strings.Fields(printed(s.report(t))), " "); !strings.Contains(got, want) {
			t.Errorf("want %q in: %s", want, got)
		}
	}
}

func TestEstimatedTimesLowerTheConfidence(t *testing.T) {
	run := func() *sketch {
		return draw("main(solve MPI_Barrier)", 2, 1).time("solve", 1, 4).time("MPI_Barrier", 3, 0)
	}
	sampled := run()
	sampled.Regions[1].Paradigm = "sampling"
	for s, want := range map[*sketch]advice.Confidence{
		run(): advice.High, run().set("estimated_time", "solve", 1, 3): advice.Medium, sampled: advice.Medium,
	} {
		if f := s.report(t).Findings[0]; f.Confidence != want || strings.Contains(f.Stake(), "estimated") != (want < advice.High) {
			t.Errorf("%s, want %s", f.Stake(), want)
		}
	}
}

func TestWhatLimitsTheDiagnosisIsSaid(t *testing.T) {
	for s, want := range map[*sketch]string{
		even("f").with(pieces.UnmeasuredKey, "a GPU"):                      "uses a GPU, which was not measured",
		draw("main(worker)", 1, 2).time("main", 8, 0).time("worker", 0, 2): "exists for only 62.5%",
		draw("MPI_Barrier", 2, 1).time("MPI_Barrier", 1):                   "No computation was recorded",
		even("cudaMemcpy"): "uses a GPU, which was not measured",
		even("f").with(pieces.IncompleteKey, "rank 1 crashed"): "only as far as it got: rank 1 crashed",
		even("MPI_Init").time("MPI_Init", 9):                   "start-up and finalisation take 50",
	} {
		r := s.report(t)
		if !strings.Contains(strings.Join(r.Notes, " "), want) || strings.Contains(strings.Join(r.Lines(), " "), "GPU") != strings.Contains(want, "GPU") {
			t.Errorf("the notes are %q and the summary %q, want %q", r.Notes, r.Lines(), want)
		}
	}
}

func TestRunsWithoutAdvice(t *testing.T) {
	for s, want := range map[*sketch]error{
		draw("main", 2, 1): advice.ErrNoTime,
		draw("main(a b)", 1, 1).set("time", "a", 3).set("time", "b", -2): advice.ErrDifference,
	} {
		if _, err := s.diagnose(t); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAKeyOutlastsNewCallPaths(t *testing.T) {
	key := func(calls string) string {
		return draw(calls, 2, 1).time("solve", 1, 4).time("MPI_Barrier", 3, 0).report(t).Findings[0].Key
	}
	if before, after := key("main(solve MPI_Barrier)"), key("main(new solve MPI_Barrier)"); before != after {
		t.Errorf("%s became %s", before, after)
	}
}

func TestTheManualListsEveryRule(t *testing.T) {
	manual, err := os.ReadFile("../../docs/advice.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range advice.RuleNames() {
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("%s is missing", name)
		}
	}
}
