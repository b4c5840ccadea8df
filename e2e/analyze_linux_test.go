package e2e

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"cubist/cube/cubetest"
	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// skewedRing is a trace in which each rank's clock is further behind, so that the analysis takes all its steps.
func skewedRing(t *testing.T) string {
	const ranks = 9
	b := otf2test.New(ranks)
	for rank := range ranks {
		for lap := range 50 {
			at := otf2.Time(2000*lap + 200 - 20*rank)
			b.Rank(rank).Call("work", at, at+otf2.Time((rank*7+lap*3)%40)).Send((rank+1)%ranks, at+40, at+45).
				Recv((rank+ranks-1)%ranks, at+45, at+50).Collective(otf2.Allreduce, at+60+otf2.Time(rank), at+90)
		}
	}
	return b.Open(t).Anchor
}

func wantSameAnalysis(t *testing.T, report, alone string) {
	t.Helper()
	for _, by := range []string{"path", "location"} {
		want, got := cellsOf(t, dump(t, alone, by)), cellsOf(t, dump(t, report, by))
		for _, side := range []cells{want, got} {
			for key := range side {
				if math.Abs(got[key]-want[key]) > 1e-12*(1+math.Abs(want[key])) {
					t.Fatalf("%v is %v, want %v", key, got[key], want[key])
				}
			}
		}
	}
}

func TestAnalysisUnderMPIEqualsThatOfOneProcess(t *testing.T) {
	for _, c := range []struct {
		mpi
		trace string
		sizes []int
	}{
		{openMPI, cubetest.Corpus(t, "measured", "heat-hybrid"), []int{1, 2, 7}},
		{openMPI, skewedRing(t), []int{3}},
		{mpich, cubetest.Corpus(t, "traces", "mpi-coverage"), []int{2}},
	} {
		alone, remarks := analyze(t, c.trace, "--cores", "1")
		for _, size := range c.sizes {
			t.Run(fmt.Sprint(c.name, size), func(t *testing.T) {
				l := newLab(t)
				if o := l.must(c.launch(size, binary, "analyze", c.trace, "-o", "out.cubex")...); o.stderr != remarks {
					t.Errorf("the remarks are %q, want %q", o.stderr, remarks)
				}
				wantSameAnalysis(t, l.path("out.cubex"), alone)
			})
		}
	}
}

func TestOneProcessThatFailsStopsTheAnalysisUnderMPI(t *testing.T) {
	trace := skewedRing(t)
	for _, m := range mpis {
		l := newLab(t)
		o := l.try(m.launch(2, binary, "analyze", trace, "-o", "out.cubex", ":", "-n", "1", binary, "analyze", "absent.otf2")...)
		if o.Success() || strings.Count(o.stderr, "cubist:") != 1 || !strings.Contains(o.stderr, "absent.otf2") {
			t.Errorf("%s: %v\n%s", m.name, o.ProcessState, o.stderr)
		}
		if left, _ := os.ReadDir(l.dir); len(left) > 0 {
			t.Errorf("%s leaves %v", m.name, left)
		}
	}
}

func TestALibraryOfAnotherMPIIsRefused(t *testing.T) {
	l := newLab(t, "CUBIST_MPI_LIBRARY=libmpich.so.12")
	o := l.try(openMPI.launch(2, binary, "analyze", skewedRing(t), "-o", "out.cubex")...)
	if o.Success() || !strings.Contains(o.stderr, "sees 1 of the launcher's 2 processes") {
		t.Errorf("%v\n%s", o.ProcessState, o.stderr)
	}
}
