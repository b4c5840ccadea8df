package e2e

import (
	"maps"
	"os"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/cubex"
)

func onEachMPI(t *testing.T, test func(l *lab, m mpi)) {
	for _, m := range mpis {
		t.Run(m.name, func(t *testing.T) { test(newLab(t), m) })
	}
}

// measureMPI builds a C program without instrumentation, and measures it.
func (l *lab) measureMPI(m mpi, source string, ranks int, args ...string) result {
	l.Helper()
	l.must(m.cc, "-g", "-pthread", source, "-o", "app", "-lm")
	l.must(measured(m.launch(ranks, append([]string{"./app"}, args...)...)...)...)
	return l.profile("out")
}

// below returns the exclusive values that are not zero, by what follows a prefix in their call paths.
func (p result) below(prefix, metric string) map[string]float64 {
	values := map[string]float64{}
	for call, v := range p.exclusive[metric] {
		if rest, found := strings.CutPrefix(call, prefix); found && v != 0 {
			values[rest] = v
		}
	}
	return values
}

// byMPIFunction adds up the exclusive values of each MPI function, and leaves out zeros.
func (p result) byMPIFunction(metric string) map[string]float64 {
	values := map[string]float64{}
	for call, v := range p.exclusive[metric] {
		if name, found := strings.CutPrefix(path.Base(call), "MPI_"); found && v != 0 {
			values[name] += v
		}
	}
	return values
}

func (p result) experiment() *cube.Experiment {
	p.Helper()
	e, err := cubex.Open(path.Join(p.dir, "profile.cubex"))
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = e.Close() })
	return e
}

func (p result) wantValues(what string, got map[string]float64, parts ...map[string]float64) {
	p.Helper()
	want := map[string]float64{}
	for _, part := range parts {
		maps.Copy(want, part)
	}
	for name := range got {
		want[name] += 0
	}
	for _, name := range slices.Sorted(maps.Keys(want)) {
		if got[name] != want[name] {
			p.Errorf("%s of %s: got %v, want %v", what, name, got[name], want[name])
		}
	}
}

// These are totals over the three ranks of mpi_bytes.c.
var (
	bytesBothWays = map[string]float64{
		"blocking/MPI_Sendrecv": 24, "blocking/MPI_Sendrecv_replace": 36, "nonblocking_collectives/MPI_Waitall": 204,

		"collectives/MPI_Bcast": 24, "collectives/MPI_Reduce": 24, "collectives/MPI_Gather": 24,
		"collectives/MPI_Scatter": 24, "collectives/MPI_Gatherv": 24, "collectives/MPI_Scatterv": 24,
		"collectives/MPI_Allreduce": 72, "collectives/MPI_Allgather": 72, "collectives/MPI_Allgatherv": 72,
		"collectives/MPI_Alltoall": 72, "collectives/MPI_Alltoallv": 72, "collectives/MPI_Alltoallw": 51,
		"collectives/MPI_Reduce_scatter": 72, "collectives/MPI_Reduce_scatter_block": 72,
		"collectives/MPI_Scan": 48, "collectives/MPI_Exscan": 24,

		"in_place/MPI_Reduce": 16, "in_place/MPI_Gather": 16, "in_place/MPI_Scatter": 16, "in_place/MPI_Gatherv": 16,
		"in_place/MPI_Scatterv": 16, "in_place/MPI_Allreduce": 48, "in_place/MPI_Allgather": 48,
		"in_place/MPI_Allgatherv": 48, "in_place/MPI_Alltoall": 48, "in_place/MPI_Alltoallv": 48,
		"in_place/MPI_Alltoallw": 48, "in_place/MPI_Reduce_scatter": 48, "in_place/MPI_Scan": 24,

		"between_groups/MPI_Bcast": 16, "between_groups/MPI_Reduce": 20, "between_groups/MPI_Allgather": 16,
		"neighbours/MPI_Neighbor_allgather": 32, "neighbours/MPI_Neighbor_alltoallv": 24,
		"neighbours/MPI_Neighbor_alltoall": 40,

		"version_4/MPI_Sendrecv_c": 24, "version_4/MPI_Allgatherv_c": 72, "version_4/MPI_Wait": 144,
	}
	bytesByMetric = map[string]map[string]float64{
		"bytes_sent": {
			"blocking/MPI_Send": 48, "blocking/MPI_Ssend": 5, "completions/post/MPI_Send": 2364,
			"persistent/MPI_Startall": 240, "buffered/MPI_Start": 900000, "matched/MPI_Isend": 36,
			"matched/MPI_Issend": 60, "version_4/MPI_Startall": 120, "version_4/MPI_Isendrecv": 36,
		},
		"bytes_received": {
			"blocking/MPI_Recv": 53, "completions/MPI_Wait": 12, "completions/MPI_Test": 12,
			"completions/MPI_Waitall": 1800, "completions/MPI_Testall": 36, "completions/MPI_Waitany": 72,
			"completions/MPI_Testany": 108, "completions/MPI_Waitsome": 144, "completions/MPI_Testsome": 180,
			"persistent/MPI_Waitall": 240, "buffered/MPI_Recv": 900000, "matched/MPI_Mrecv": 36,
			"matched/MPI_Waitall": 60, "paused/MPI_Wait": 24, "version_4/MPI_Waitall": 120, "version_4/MPI_Testany": 36,
		},
		"bytes_put": {
			"one_sided/MPI_Put": 24, "one_sided/MPI_Accumulate": 48, "one_sided/MPI_Get_accumulate": 60,
			"one_sided/MPI_Fetch_and_op": 12, "one_sided/MPI_Compare_and_swap": 24,
		},
		"bytes_get": {
			"one_sided/MPI_Get": 36, "one_sided/MPI_Get_accumulate": 60, "one_sided/MPI_Rget_accumulate": 72,
			"one_sided/MPI_Fetch_and_op": 12, "one_sided/MPI_Compare_and_swap": 12,
		},
		"io_bytes_written": {"files/MPI_File_write_at_all": 120, "files/MPI_Wait": 24},
		"io_bytes_read":    {"files/MPI_File_read_at": 12, "files/MPI_File_read_all_end": 36},
	}
)

func TestMPIBytesOfEveryFamilyOfCalls(t *testing.T) {
	onEachMPI(t, func(l *lab, m mpi) {
		p := l.measureMPI(m, ownProgram("mpi_bytes.c"), 3)
		for metric, own := range bytesByMetric {
			want := maps.Clone(own)
			if metric == "bytes_sent" || metric == "bytes_received" {
				maps.Copy(want, bytesBothWays)
			}
			if m == openMPI {
				maps.DeleteFunc(want, func(call string, _ float64) bool { return path.Dir(call) == "version_4" })
			}
			p.wantValues(metric, p.below("app/main/", metric), want)
		}
		for _, c := range []struct {
			metric, region string
			want           [3]float64
		}{
			{"bytes_sent", "MPI_Gatherv", [3]float64{8, 8, 24}},
			{"bytes_sent", "MPI_Scatterv", [3]float64{0, 40, 0}},
			{"bytes_sent", "MPI_Scan", [3]float64{40, 24, 8}},
			{"bytes_sent", "MPI_Allgatherv", [3]float64{20, 40, 60}},
			{"bytes_received", "MPI_Neighbor_alltoall", [3]float64{0, 20, 20}},
		} {
			if got := p.byLocation(c.metric, c.region); [3]float64{got[0], got[1], got[2]} != c.want {
				l.Errorf("%s of %s by rank: got %v, want %v", c.metric, c.region, got, c.want)
			}
		}
		// The calls that MPI-IO makes itself stay out.
		p.wantValues("visits", p.below("app/main/files/MPI_", "visits"), map[string]float64{
			"File_open": 3, "File_write_at_all": 3, "File_iwrite_at": 3, "Wait": 3, "File_sync": 3, "Barrier": 3,
			"File_read_at": 3, "File_read_all_begin": 3, "File_read_all_end": 3, "File_close": 3,
		})
		p.wantValues("visits", p.below("app/main/paused/MPI_", "visits"), map[string]float64{"Pcontrol": 3, "Wait": 3})
	})
}

func TestMPIAgreesWithScoreP(t *testing.T) {
	for _, c := range []struct {
		corpus, program string
		ranks           int
		args            []string
		shorter         float64 // than Score-P's run
	}{{"waits", "waits.c", 4, nil, 1}, {"heat-even", "heat.c", 2, []string{"1024", "10"}, 1000}} {
		l := newLab(t)
		p := l.measureMPI(openMPI, sharedProgram(t, c.program), c.ranks, c.args...)
		if err := os.Symlink(cubetest.Corpus(t, "measured", c.corpus), l.path("scorep")); err != nil {
			t.Fatal(err)
		}
		scoreP := l.profile("scorep")
		for _, metric := range []string{"bytes_sent", "bytes_received"} {
			want := scoreP.byMPIFunction(metric)
			for name := range want {
				want[name] /= c.shorter
			}
			p.wantValues(metric, p.byMPIFunction(metric), want)
		}
		if c.shorter == 1 {
			p.wantValues("visits", p.byMPIFunction("visits"), scoreP.byMPIFunction("visits"))
		}
		got, want := p.experiment(), scoreP.experiment()
		for _, r := range got.Regions {
			at := slices.IndexFunc(want.Regions, func(theirs cube.Region) bool { return theirs.Name == r.Name })
			if at < 0 || !strings.HasPrefix(r.Name, "MPI_") {
				continue
			}
			if w := want.Regions[at]; r.Role != w.Role || r.Paradigm != w.Paradigm || r.File != w.File {
				t.Errorf("got %+v, want %+v", r, w)
			}
		}
		for _, w := range want.Topologies {
			same := func(topology cube.Topology) bool { return reflect.DeepEqual(topology, w) }
			if strings.HasPrefix(w.Name, "MPI_") && !slices.ContainsFunc(got.Topologies, same) {
				t.Errorf("%+v is not among %+v", w, got.Topologies)
			}
		}
	}
}

func TestMPIFromEveryFortranBinding(t *testing.T) {
	for _, binding := range []string{"77", "90", "8"} {
		t.Run(binding, func(t *testing.T) {
			onEachMPI(t, func(l *lab, m mpi) {
				source := ownProgram("mpi_bindings.F90")
				l.must(m.fortran, "-fallow-argument-mismatch", "-DBINDING="+binding, source, "-o", "app")
				if o := l.must(measured(m.launch(2, "./app")...)...); o.stdout != "2 4 4 2 T\n" {
					l.Errorf("it printed %q", o.stdout)
				}
				p, collectives := l.profile("out"), map[string]float64{"Allgatherv": 12, "Allreduce": 24}
				p.wantValues("visits", p.below("app/main/MAIN/MPI_", "visits"), map[string]float64{
					"Init": 2, "Comm_rank": 2, "Send": 3, "Recv": 1, "Irecv": 2, "Isend": 2, "Waitall": 2,
					"Allgatherv": 2, "Allreduce": 2, "Comm_get_attr": 2, "Finalize": 2,
				})
				p.wantValues("sent", p.byMPIFunction("bytes_sent"), collectives,
					map[string]float64{"Send": 12, "Isend": 40})
				p.wantValues("received", p.byMPIFunction("bytes_received"), collectives,
					map[string]float64{"Recv": 12, "Waitall": 40})
			})
		})
	}
}

func TestMPITrafficAndTopologiesAreInWorldRanks(t *testing.T) {
	onEachMPI(t, func(l *lab, m mpi) {
		p := l.measureMPI(m, ownProgram("mpi_awkward.c"), 3, "communicators")
		e := p.experiment()
		traffic := []cube.Flow{
			{From: 0, To: 1, Messages: 1, Bytes: 4}, {From: 0, To: 2, Messages: 1, Bytes: 8},
			{From: 1, To: 2, Messages: 1, Bytes: 4}, {From: 2, To: 1, Messages: 1, Bytes: 4},
		}
		if !slices.Equal(e.Traffic, traffic) {
			l.Errorf("the traffic is %v", e.Traffic)
		}
		topologies := []cube.Topology{{
			Name: "MPI_Cartesian_1 from rank 0", Dimensions: []cube.Dimension{{Name: "dimension 0", Size: 1}},
			Locations: []cube.ID{0}, Coordinates: []int32{0},
		}, {
			Name: "MPI_Cartesian_1x2 from rank 1",
			Dimensions: []cube.Dimension{
				{Name: "dimension 0", Size: 1}, {Name: "dimension 1", Size: 2, Periodic: true},
			},
			Locations: []cube.ID{1, 2}, Coordinates: []int32{0, 0, 0, 1},
		}}
		if !reflect.DeepEqual(e.Topologies, topologies) {
			l.Errorf("the topologies are %+v", e.Topologies)
		}
		version := regexp.MustCompile(`MPI +(Open MPI v|MPICH Version: +)\d\S+\n`)
		if info := mustRun(l.T, "info", p.dir); !version.MatchString(info) {
			l.Errorf("there is no version in %s", info)
		}
	})
}

func TestMPIFromManyThreads(t *testing.T) {
	onEachMPI(t, func(l *lab, m mpi) {
		const rounds, threads, bytes = 2000, 4, 2000 * 4 * (1 + 2 + 3 + 4)
		p := l.measureMPI(m, ownProgram("mpi_awkward.c"), 1, "threads")
		p.wantValues("visits", p.byMPIFunction("visits"), map[string]float64{
			"Init_thread": 1, "Comm_rank": 1, "Finalize": 1,
			"Irecv": threads * rounds, "Isend": threads * rounds, "Waitall": threads * rounds,
		})
		p.wantValues("received", p.byMPIFunction("bytes_received"), map[string]float64{"Waitall": bytes})
		traffic := p.experiment().Traffic
		if !slices.Equal(traffic, []cube.Flow{{Messages: threads * rounds, Bytes: bytes}}) {
			l.Errorf("the traffic is %v", traffic)
		}
	})
}

func TestMPICallLeftByLongjmp(t *testing.T) {
	p := newLab(t).measureMPI(openMPI, ownProgram("mpi_awkward.c"), 1, "jump")
	p.wantExactly("visits", map[string]float64{
		"app/main/jump/MPI_Send": 1, "app/main/jump/deeper/MPI_Comm_rank": 1, "app/main/MPI_Finalize": 1,
	})
}

func TestMPIAbortIsNoNormalEnd(t *testing.T) {
	onEachMPI(t, func(l *lab, m mpi) {
		l.must(m.cc, "-pthread", ownProgram("mpi_awkward.c"), "-o", "app")
		if o := l.try(measured(m.launch(1, "./app", "abort")...)...); o.ExitCode() != 7 {
			l.Errorf("it ended with %v: %s", o.ProcessState, o.stderr)
		}
		l.wantIncomplete().wantExactly("stopped_in", map[string]float64{"app/main/give_up/MPI_Abort": 1})
	})
}

func TestMPIWithAnotherTool(t *testing.T) {
	for _, how := range []string{"preloaded", "linked"} {
		l := newLab(t)
		l.must(mpich.cc, "-shared", "-fPIC", "-DTOOL", ownProgram("mpi_others.c"), "-o", "libtool.so")
		build := []string{mpich.cc, "-pthread", ownProgram("mpi_awkward.c"), "-o", "app"}
		command := measured(mpich.launch(1, "./app", "nothing")...)
		if how == "linked" {
			build = append(build, l.path("libtool.so"))
		} else {
			command = append([]string{"env", "LD_PRELOAD=" + l.path("libtool.so")}, command...)
		}
		l.must(build...)
		o := l.must(command...)
		visits := l.profile("out").byMPIFunction("visits")
		if o.stdout != "the tool saw 1\n" || visits["Finalize"] != 1 {
			t.Errorf("%s, it printed %q, with visits %v", how, o.stdout, visits)
		}
	}
}

func TestMPIThatIsNotThere(t *testing.T) {
	l := newLab(t)
	l.must("gcc", ownProgram("mpi_others.c"), "-o", "app")
	o := l.must(measured("./app")...)
	if o.stdout != "initialized 0\n" || !strings.Contains(o.stderr, "No loaded library has MPI_Get_version") {
		t.Errorf("it printed %q and %q", o.stdout, o.stderr)
	}
}

func TestMPIFromPythonBesideASerialStub(t *testing.T) {
	l := newLab(t)
	source := ownProgram("mpi_others.c")
	l.must("gcc", "-shared", "-fPIC", "-DSTUB", source, "-o", "libstub.so")
	l.must("gcc", "-shared", "-fPIC", "-DSTUB_USER", source, l.path("libstub.so"), "-o", "libuser.so")
	l.must(measured(openMPI.launch(2, "/usr/bin/python3", ownProgram("mpi_ring.py"))...)...)
	p := l.profile("out")
	visits := p.byMPIFunction("visits")
	if visits["Sendrecv"] != 4 || visits["Isend"] != 10 || visits["Allreduce"] != 2 {
		t.Errorf("the visits are %v", visits)
	}
	p.wantValues("sent", p.byMPIFunction("bytes_sent"), map[string]float64{"Isend": 800, "Allreduce": 160})
	p.wantValues("received", p.byMPIFunction("bytes_received"), map[string]float64{"Waitall": 800, "Allreduce": 160})
}

// Every byte that one rank sends, another receives.
func TestMPIInUnmodifiedApplications(t *testing.T) {
	for _, c := range []struct {
		input, example string
		smaller        *strings.Replacer
		command        []string
		caller         string
	}{
		{
			"in.melt", "/usr/share/lammps/examples/melt/in.melt", strings.NewReplacer("250", "20"),
			[]string{"lmp", "-in", "in.melt"}, `Verlet::run.*CommBrick::forward_comm.*/MPI_Send$`,
		},
		{
			"hpccinf.txt", "/usr/share/doc/hpcc/examples/_hpccinf.txt",
			strings.NewReplacer("1000 ", "100 ", "2            Ps", "1            Ps"),
			[]string{"hpcc"}, `^hpcc/.+/MPI_Alltoall$`,
		},
	} {
		t.Run(c.command[0], func(t *testing.T) {
			l := newLab(t)
			input := c.smaller.Replace(string(contentOf(t, c.example)))
			if err := os.WriteFile(l.path(c.input), []byte(input), 0o600); err != nil {
				t.Fatal(err)
			}
			l.must(measured(openMPI.launch(2, c.command...)...)...)
			p := l.profile("out")
			sent, received := p.byLocation("bytes_sent", ""), p.byLocation("bytes_received", "")
			if sent[0] == 0 || sent[0]+sent[1] != received[0]+received[1] {
				t.Errorf("the ranks sent %v and received %v", sent, received)
			}
			calls := slices.Collect(maps.Keys(p.below("", "bytes_sent")))
			if !slices.ContainsFunc(calls, regexp.MustCompile(c.caller).MatchString) {
				t.Errorf("no call path matches %s: %v", c.caller, calls)
			}
		})
	}
}

func TestMPIFunctionsOfTheLibrariesAreAllWrapped(t *testing.T) {
	l := newLab(t)
	probe := strings.TrimSpace(l.must(measured("printenv", "LD_PRELOAD")...).stdout)
	exported := func(library string) map[string]bool {
		names := map[string]bool{}
		symbols := l.must("nm", "-D", library).stdout
		for _, match := range regexp.MustCompile(` [TW] (PMPI_\w+)`).FindAllStringSubmatch(symbols, -1) {
			names[match[1]] = true
		}
		return names
	}
	wrapped := exported(probe)
	leftOut := regexp.MustCompile(`^PMPI_(T_|Wti|Aint_)|_(c|f|f08)2(c|f|f08)$`)
	for _, library := range []string{"libmpi.so.40", "libmpich.so.12"} {
		names := exported("/usr/lib/x86_64-linux-gnu/" + library)
		if !names["PMPI_Send"] {
			t.Errorf("%s exports %v", library, names)
		}
		for name := range names {
			if wrapped[name] == leftOut.MatchString(name) {
				t.Errorf("%s of %s: wrapped is %v", name, library, wrapped[name])
			}
		}
	}
}
