package e2e

import (
	"encoding/json/v2"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A planted is one program in testdata/planted, and its first finding. A healthy one has no rule.
type planted struct {
	name   string
	how    setting
	rule   string
	ending string // a pattern for the end of the finding's call path
	says   string // a part of its sentence
}

type setting struct {
	ranks, threads int
	traced         bool
}

var (
	twoRanks, fourRanks  = setting{2, 1, false}, setting{4, 1, false}
	twoTraced, allTraced = setting{2, 1, true}, setting{4, 1, true}
	fourThreads, hybrid  = setting{0, 4, false}, setting{2, 2, false}
)

var plantedPrograms = []planted{
	{"one_heavy_rank", fourRanks, "load-imbalance", "solve", "on rank 2,"},
	{"growing_load", fourRanks, "load-imbalance", "solve", "rank 3,"},
	{"opposed_phases", fourRanks, "load-imbalance", "fluid/solve", "on ranks 0"},
	{"wandering_load", fourRanks, "unexplained-wait", "MPI_Allreduce", "waits for other ranks"},
	{"busy_master", fourRanks, "overloaded-master", "solve", "only on rank 0"},
	{"slow_dispatcher", fourRanks, "overloaded-master", "solve", "only on rank 0"},
	{"one_writer", fourRanks, "serial-io", "checkpoint(/MPI_File_write_at)?", "only on rank 0"},
	{"small_writes", twoRanks, "small-io", "checkpoint/MPI_File_write_at", "only 8 B"},
	{"large_writes", twoRanks, "file-io", "checkpoint/MPI_File_write_at", "on files"},
	{"small_messages", twoRanks, "small-messages", `send_cells/MPI_\w+`, "only 8 B"},
	{"large_messages", twoRanks, "large-messages", "halo/MPI_Sendrecv", "8.39 MB"},
	// Without a core for each rank, every call does wait.
	{"many_reductions", twoRanks, "frequent-collectives or unexplained-wait", "dot/MPI_Allreduce", ""},
	{"many_communicators", twoRanks, "mpi-management", "regroup/MPI_Comm_dup", ""},
	{"polling", twoRanks, "polling", "await_message/MPI_Iprobe", ""},

	{"late_sender", twoTraced, "late-sender", "MPI_Recv", "because solve runs only on rank 1"},
	{"late_receiver", twoTraced, "late-receiver", "MPI_Ssend", "because solve runs only on rank 1"},
	{"wrong_order", setting{3, 1, true}, "wrong-order", "MPI_Recv", "because solve runs only on rank 1"},
	{"chain", allTraced, "late-sender", "MPI_Recv", "because solve runs only on rank 0"},
	{"early_probe", twoTraced, "early-probe", "MPI_Probe", "because solve runs only on rank 1"},
	{"growing_load", allTraced, "wait-at-barrier", "MPI_Barrier", "because solve takes"},
	{"wandering_load", allTraced, "wait-at-collective", "MPI_Allreduce", "because solve delays each rank in turn"},
	{"no_overlap", allTraced, "short-overlap", "MPI_Wait", "because solve takes"},
	{"late_root", allTraced, "late-root", "MPI_Bcast", "because solve takes"},
	{"idle_root", twoTraced, "early-root", "MPI_Reduce", "because solve takes"},
	{"late_prefix", allTraced, "early-scan", "MPI_Scan", "because solve takes"},
	{"straggler", allTraced, "wait-at-finalize", "main/MPI_Finalize", "because solve takes"},
	{"late_fence", twoTraced, "wait-at-window", "MPI_Win_fence", "because solve takes"},
	{"held_window", setting{3, 1, true}, "window-contention", "MPI_Win_lock", ""},

	{"heavy_team", hybrid, "load-imbalance", "parallel.*/solve", "on rank 1,"},
	{"serial_between_teams", hybrid, "serial-section", "update", ""},

	{"triangular_loop", fourThreads, "thread-imbalance", "barrier.*", "because solve takes"},
	{"one_thread_works", fourThreads, "single-thread", "barrier.*", "because solve runs only on thread"},
	{"long_critical", fourThreads, "lock-contention", "critical.*", ""},
	{"one_lock", fourThreads, "lock-contention", "omp_set_lock", ""},
	{"ordered_output", fourThreads, "ordered-loop", "ordered @.*", ""},
	{"two_sections", fourThreads, "uneven-sections", "barrier.*", "because solve runs only on thread"},
	{"one_long_task", fourThreads, "uneven-tasks", "barrier.*", "because solve takes"},
	{"tiny_tasks", setting{0, 2, false}, "tiny-tasks", "omp task @.*", ""},
	{"tiny_regions", setting{0, 2, false}, "tiny-regions", "omp parallel @[^/]*", ""},
	{"serial_setup", fourThreads, "serial-section", "solve", ""},
	{"small_team", fourThreads, "few-threads", "parallel @[^/]*", ""},
	{"tiny_function", setting{0, 1, false}, "measurement-overhead", "cell_at", ""},

	{name: "stencil", how: fourRanks},
	{name: "stencil", how: allTraced},
	{name: "different_jobs", how: fourRanks},
	{name: "overlapped", how: allTraced},
	{name: "hybrid_stencil", how: hybrid},
	{name: "even_loop", how: fourThreads},
	{name: "dynamic_loop", how: fourThreads},
	{name: "enough_tasks", how: fourThreads},
}

type diagnosis struct {
	Efficiencies map[string]float64 `json:"efficiencies_without_startup"`
	Total        float64            `json:"total_seconds"`
	Startup      float64            `json:"startup_seconds"`
	Findings     []struct {
		Rule     string   `json:"rule"`
		Title    string   `json:"title"`
		CallPath []string `json:"callpath"`
		Seconds  float64  `json:"seconds"`
	} `json:"findings"`
}

func TestThePlantedFaultRanksFirst(t *testing.T) {
	built := newLab(t)
	for _, name := range []string{"mpi", "openmp"} {
		compiler := map[string]string{"mpi": openMPI.cc, "openmp": "gcc"}[name]
		built.must(binary, "cc", compiler, "-O1", "-g", "-fopenmp", "-rdynamic", ownProgram("planted/"+name+".c"), "-o", name)
	}
	for _, p := range plantedPrograms {
		t.Run(p.name+map[bool]string{true: " traced"}[p.how.traced], func(t *testing.T) {
			t.Parallel()
			// A rank that a busy machine holds up does lose time, and the advice is right to say so.
			const attempts = 3
			for attempt := 1; ; attempt++ {
				l := newLab(t, "OMP_NUM_THREADS="+strconv.Itoa(p.how.threads), "OMPI_MCA_osc=sm")
				summary := p.measure(l, built)
				problem := p.judge(l, summary)
				if problem == "" {
					return
				}
				if t.Logf("%s\n%s", problem, mustRun(t, "advise", l.path("out"))); attempt == attempts {
					t.FailNow()
				}
			}
		})
	}
}

// measure returns what run says at the end.
func (p planted) measure(l, built *lab) string {
	command := []string{built.path("openmp"), p.name}
	if p.how.ranks > 0 {
		command = openMPI.launch(p.how.ranks, built.path("mpi"), p.name)
	}
	if !p.how.traced {
		return l.must(measured(slices.Concat([]string{"--"}, command)...)...).stderr
	}
	l.must(measured(slices.Concat([]string{"--trace", "--"}, command)...)...)
	l.must(binary, "analyze", "out")
	return ""
}

// judge says what is wrong with the advice, or returns "".
func (p planted) judge(l *lab, summary string) string {
	var d diagnosis
	if err := json.Unmarshal([]byte(l.must(binary, "advise", "out", "--format", "json").stdout), &d); err != nil {
		l.Fatal(err)
	}
	if _, has := d.Efficiencies["transfer"]; has != p.how.traced {
		l.Fatalf("the efficiencies are %v", d.Efficiencies)
	}
	// Start-up is most of so short a run, and would make every finding look small.
	const harmless = 0.05
	if len(d.Findings) == 0 || d.Findings[0].Seconds <= harmless*(d.Total-d.Startup) {
		if p.rule != "" {
			return "nothing stands out"
		}
		return ""
	}
	first := d.Findings[0]
	path := strings.Join(first.CallPath, "/")
	switch {
	case !slices.Contains(strings.Split(p.rule, " or "), first.Rule) || !strings.Contains(first.Title, p.says):
		return fmt.Sprintf("the first finding is %s, want %q saying %q", first.Rule, p.rule, p.says)
	case !regexp.MustCompile(p.ending + "$").MatchString(path):
		return fmt.Sprintf("the first finding is at %s, want %s", path, p.ending)
	case !p.how.traced && !strings.Contains(summary, first.Title):
		return "run does not end with the first finding: " + summary
	}
	return ""
}
