package advice_test

import (
	"testing"

	"cubist/cube"
	"cubist/cube/advice"
)

type factors = map[string]float64

func wantFactors(t *testing.T, got advice.Efficiencies, want factors) {
	t.Helper()
	for name, v := range want {
		if have, _ := got.Get(name); !near(have, v) {
			t.Errorf("%s is %v, want %v", name, have, v)
		}
	}
	if len(got) != len(want) {
		t.Errorf("there are %d efficiencies, want %d: %v", len(got), len(want), got)
	}
}

func TestEfficienciesOfRanksWithAndWithoutStartup(t *testing.T) {
	// The run takes 12 s, 2 of them to start. Ranks compute for 5 s on average and for 8 at most.
	r := draw("main(MPI_Init solve MPI_Allreduce)", 4, 1).
		time("MPI_Init", 2).time("solve", 2, 4, 6, 8).time("MPI_Allreduce", 8, 6, 4, 2).report(t)
	wantFactors(t, r.Efficiencies, factors{"parallel": 5.0 / 12, "load_balance": 5.0 / 8, "communication": 8.0 / 12})
	wantFactors(t, r.WithoutStartup, factors{"parallel": 0.5, "load_balance": 5.0 / 8, "communication": 0.8})
	if r.Total != 48 || r.Startup != 8 {
		t.Errorf("the run has %v s, %v of them to start", r.Total, r.Startup)
	}
}

func TestATraceSplitsCommunication(t *testing.T) {
	// Two ranks take turns to compute for 4 s, and messages take 2 s. An instant network would leave 8 s.
	for _, metric := range []string{"mpi_latesender", "mpi_probe_wait", "mpi_nbc_wait"} {
		r := draw("main(solve MPI_Wait)", 2, 1).time("solve", 4).time("MPI_Wait", 6).set(metric, "MPI_Wait", 4).report(t)
		wantFactors(t, r.Efficiencies, factors{
			"parallel": 0.4, "load_balance": 1, "communication": 0.4, "serialisation": 0.5, "transfer": 0.8,
		})
	}
}

func TestEfficienciesOfThreads(t *testing.T) {
	// Of 10 s, 2 are serial. The threads compute for 10 and 4 s. An even region would last 6 s, and the run 8.
	r := draw("main(setup parallel(join))", 1, 2).time("setup", 2, 0).time("parallel", 8, 4).time("join", 0, 4).report(t)
	wantFactors(t, r.Efficiencies, factors{
		"parallel": 0.7, "load_balance": 0.7, "communication": 1, "openmp": 0.7, "amdahl": 7.0 / 8, "openmp_region": 0.8,
	})
}

func TestEfficienciesOfAHybridRun(t *testing.T) {
	// Of 10 s, the processes are outside MPI for 9 and 5, 1 of them serial. The threads compute for 9, 6, 5 and 4 s.
	r := draw("main(setup parallel(join) MPI_Barrier)", 2, 2).time("setup", 1, 0).time("parallel", 8, 6, 4, 4).
		time("join", 0, 2, 0, 0).time("MPI_Barrier", 1, 0, 5, 0).report(t)
	wantFactors(t, r.Efficiencies, factors{
		"parallel": 0.6, "load_balance": 6.0 / 9, "communication": 0.9,
		"mpi": 0.7, "mpi_load_balance": 7.0 / 9, "mpi_communication": 0.9,
		"openmp": 6.0 / 7, "amdahl": 6 / 6.5, "openmp_region": 6.5 / 7,
	})
}

// opposed has two phases whose imbalances cancel in the total.
func opposed() *sketch {
	return draw("main(fluid(solve MPI_Barrier) particles(push MPI_Barrier))", 2, 1).
		time("solve", 5, 1).time("fluid/MPI_Barrier", 0, 4).time("push", 1, 5).time("particles/MPI_Barrier", 4, 0)
}

func TestEfficienciesOfACallPath(t *testing.T) {
	s := opposed()
	r := s.report(t)
	wantFactors(t, r.Efficiencies, factors{"parallel": 0.6, "load_balance": 1, "communication": 0.6})
	inFluid := factors{"parallel": 0.6, "load_balance": 0.6, "communication": 1}
	ratings, err := r.Rate([]cube.ID{s.call("fluid")})
	if wantFactors(t, ratings.Efficiencies, inFluid); err != nil || ratings.WithoutStartup != nil {
		t.Errorf("got %v, %v", ratings, err)
	}
	part, err := r.Within("fluid")
	if err != nil {
		t.Fatal(err)
	}
	if wantFactors(t, part.Efficiencies, inFluid); len(part.Findings) != 1 || len(r.Findings) != 2 {
		t.Errorf("the phase has %d of %d findings", len(part.Findings), len(r.Findings))
	}
	if _, err := r.Within("nowhere"); err == nil {
		t.Error("an unknown region is rated")
	}
}
