package remap_test

import (
	"math"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/cube/remap"
	"cubist/cube/synth"
)

func open(t testing.TB, path string) *cube.Experiment {
	t.Helper()
	e, err := load.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func apply(t testing.TB, e *cube.Experiment) *cube.Experiment {
	t.Helper()
	remapped, err := remap.Apply(e)
	if err != nil {
		t.Fatal(err)
	}
	return remapped
}

func selectMetric(t *testing.T, e *cube.Experiment, name string) cube.Selection {
	t.Helper()
	id, err := e.Metrics.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	return e.Select(e.Metrics.Whole(id))
}

func ask(t *testing.T, query func(cube.Selection) (*cube.Series, error), selection cube.Selection) []float64 {
	t.Helper()
	series, err := query(selection)
	if err != nil {
		t.Fatal(err)
	}
	return series.Numbers()
}

func total(t *testing.T, e *cube.Experiment, name string) float64 {
	t.Helper()
	return ask(t, cube.Selection.Total, selectMetric(t, e, name))[0]
}

func wantTotals(t *testing.T, e *cube.Experiment, totals map[string]float64) {
	t.Helper()
	for name, want := range totals {
		if got := total(t, e, name); !(math.Abs(got-want) <= 1e-12*want) {
			t.Errorf("%s is %v, want %v", name, got, want)
		}
	}
}

// forCorpus runs a test on each profile, by its path in the corpus.
func forCorpus(t *testing.T, test func(t *testing.T, e *cube.Experiment)) {
	for _, path := range cubetest.Profiles(t) {
		t.Run(strings.TrimPrefix(path, cubetest.Corpus(t))[1:], func(t *testing.T) { test(t, open(t, path)) })
	}
}

func TestApplyChangesNothingAndHappensOnce(t *testing.T) {
	forCorpus(t, func(t *testing.T, e *cube.Experiment) {
		var before []cube.Metric
		for _, m := range e.Metrics.List {
			before = append(before, *m)
		}
		remapped := apply(t, e)
		for id, m := range e.Metrics.List {
			if m.Values != before[id].Values || m.Void != before[id].Void || m.Ghost != before[id].Ghost {
				t.Errorf("the stored metric %s changed", m.Name)
			}
			if remapped.Metrics.Find(m.Name) == cube.None {
				t.Errorf("%s is lost", m.Name)
			}
		}
		for _, m := range remapped.Metrics.List {
			if m.Problem != "" {
				t.Errorf("%s: %s", m.Name, m.Problem)
			}
		}
		if apply(t, remapped) != remapped {
			t.Error("it was remapped twice")
		}
	})
}

func TestNothingToRemap(t *testing.T) {
	paths := []string{"profiles/remapped-summary.cubex", "profiles/oldest-syntax.cubex", "cube3/minimal.cube"}
	for _, path := range paths {
		if e := open(t, cubetest.Corpus(t, path)); apply(t, e) != e {
			t.Errorf("%s was remapped", path)
		}
	}
}

func TestStandardHierarchyAgreesWithEmbeddedOnes(t *testing.T) {
	const shared = `time execution comp overhead mpi mpi_management mpi_init_exit mpi_mgmt_comm mpi_synchronization
		mpi_sync_collective mpi_collective mpi_io omp_time omp_ibarrier omp_ebarrier omp_critical omp_lock_api omp_taskwait
		omp_idle_threads omp_limited_parallelism imbalance imbalance_below_bypass visits cuda_time cuda_kernel_executions`
	forCorpus(t, func(t *testing.T, e *cube.Experiment) {
		if e.Spec == "" {
			return
		}
		embedded, totals := apply(t, e), map[string]float64{}
		for name := range strings.FieldsSeq(shared) {
			totals[name] = total(t, embedded, name)
		}
		if e.Metrics.Find("mpi_latesender") != cube.None { // Score-P keeps MPI_Wait apart, and Scalasca does not
			totals["mpi_point2point"] = total(t, embedded, "mpi_point2point")
		}
		e.Spec = ""
		wantTotals(t, apply(t, e), totals)
	})
}

func TestStandardHierarchyKnowsCallsByName(t *testing.T) {
	for metric, calls := range map[string]string{
		"mpi_point2point":       "MPI_Send MPI_Issend MPI_Sendrecv_replace MPI_Imrecv MPI_Iprobe MPI_Waitall MPI_Test",
		"mpi_collective":        "MPI_Iallreduce MPI_Allgatherv MPI_Reduce_scatter MPI_Iexscan MPI_Neighbor_alltoall",
		"mpi_sync_collective":   "MPI_Barrier MPI_Ibarrier",
		"mpi_rma_communication": "MPI_Put MPI_Get MPI_Rget_accumulate MPI_Fetch_and_op",
		"mpi_rma_sync_active":   "MPI_Win_fence MPI_Win_wait",
		"mpi_rma_sync_passive":  "MPI_Win_lock_all MPI_Win_flush_local",
		"mpi_mgmt_win":          "MPI_Win_create",
		"mpi_mgmt_file":         "MPI_File_open MPI_File_set_view",
		"mpi_mgmt_comm":         "MPI_Comm_rank MPI_Cart_create",
		"mpi_init_exit":         "MPI_Init_thread MPI_Finalize",
		"mpi_io_individual":     "MPI_File_read MPI_File_iwrite_at",
		"mpi_io_collective":     "MPI_File_write_at_all MPI_File_read_ordered_begin",
		"mpi":                   "MPI_Get_count MPI_Reduce_local MPI_Test_cancelled MPI_Wtime",
		"comp":                  "mpi_helper send MPI_WRAPPERS",
	} {
		for call := range strings.FieldsSeq(calls) {
			for _, name := range []string{call, call + "()  "} { // the second is TAU's
				stored := cubetest.New("f", 1, 1)
				stored.Regions[0].Name = name
				cubetest.AddMetric(stored, "", "time", 1.0)
				e := apply(t, stored)
				own := ask(t, cube.Selection.Total, e.Select(e.Metrics.Own(e.Metrics.Find(metric))))
				if own[0] != 1 {
					t.Errorf("%q does not count as %s itself", name, metric)
				}
			}
		}
	}
}

func TestProfilesWithoutASpecificationAreBrokenDown(t *testing.T) {
	for name, stored := range map[string]*cube.Experiment{
		"generated": synth.Shape{Calls: 60, Ranks: 4, Threads: 2}.Experiment(), "TAU": open(t, cubetest.Corpus(t, "tau", "cpi-mpi")),
	} {
		t.Run(name, func(t *testing.T) {
			e := apply(t, stored)
			mpi, comp := total(t, e, "mpi"), total(t, e, "comp")
			if mpi <= 0 || comp <= 0 || total(t, e, "mpi_collective") <= 0 || total(t, e, "imbalance") <= 0 {
				t.Errorf("MPI takes %v and computation %v", mpi, comp)
			}
			wantTotals(t, e, map[string]float64{
				"execution": total(t, stored, "time"),
				"time":      mpi + comp + total(t, e, "omp_time") + total(t, e, "omp_idle_threads"),
			})
			if !e.Metrics.Hidden(e.Metrics.Find("cuda_time")) {
				t.Error("a paradigm that is not used is shown")
			}
		})
	}
}

const halves = `<metrics>
<metric><uniq_name>time</uniq_name><dtype>FLOAT</dtype>
	<metric type="POSTDERIVED"><uniq_name>comp</uniq_name><dtype>FLOAT</dtype>
		<cubepl>metric::time() / 2 + metric::imbalance()</cubepl></metric></metric>
<metric><uniq_name>imbalance</uniq_name><dtype>FLOAT</dtype></metric>
<metric><uniq_name>visits</uniq_name><dtype>INTEGER</dtype></metric>
<metric type="PREDERIVED_EXCLUSIVE"><uniq_name>calls</uniq_name><dtype>INTEGER</dtype>
	<cubepl>metric::visits()</cubepl></metric>
</metrics>`

func TestOtherMetricsKeepTheirPlaceAndFormulas(t *testing.T) {
	stored := cubetest.New("main", 2, 1)
	cubetest.AddMetric(stored, "", "counter", 1.0, 1)
	cubetest.AddMetric(stored, "counter", "part", 0.0, 1)
	cubetest.AddMetric(stored, "", "time", 2.0, 6)
	cubetest.AddMetric(stored, "time", "waiting", 1.0, 0)
	cubetest.AddMetric(stored, "", "visits", 1.5, 1.75) // as in a mean of runs
	stored, err := cubepl.Define(stored, cubepl.Definition{Name: "rate", Expression: "metric::counter() / metric::time()"})
	if err != nil {
		t.Fatal(err)
	}
	stored.Spec = halves
	e := apply(t, stored)
	var tree []string
	for id, m := range e.Metrics.List {
		tree = append(tree, strings.Repeat(">", int(e.Metrics.Depth[id]))+m.Name)
	}
	if got, want := strings.Join(tree, " "), "time >comp >waiting imbalance visits calls counter >part rate"; got != want {
		t.Errorf("got the tree %q, want %q", got, want)
	}
	wantTotals(t, e, map[string]float64{"imbalance": 2, "comp": 6, "rate": 0.25, "calls": 3.25})
}

func TestADamagedSpecificationIsAnError(t *testing.T) {
	e := cubetest.New("main", 1, 1)
	cubetest.AddMetric(e, "", "time", 1.0)
	e.Spec = halves[:100]
	if _, err := remap.Apply(e); err == nil || !strings.Contains(err.Error(), "remapping specification") {
		t.Errorf("got %v", err)
	}
}
