package e2e

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"cubist/cube/pieces"
	"cubist/measure/otf2"
	"cubist/measure/tracing"
)

// Most jobs have five ranks on the four hosts.
var fiveRanks = []int{1, 2, 1, 1}

const fiveRanksTree = "n0: 0; n1: 1 2; n2: 3; n3: 4"

func (c *cluster) buildRace(m mpi, flags ...string) {
	c.must(append([]string{m.cc, ownProgram("hosts/relay_race.c"), "-o", "app"}, flags...)...)
	if m == mpich {
		c.must("gcc", "-shared", "-fPIC", ownProgram("hosts/no_goodbye.c"), "-o", "no_goodbye.so")
		c.enter = append(c.enter, "LD_PRELOAD="+sharedFolder+"/no_goodbye.so")
	}
}

// wantLaps checks that some ranks have sent once in each lap, and the others never.
func (c *cluster) wantLaps(profile string, laps float64, ranks ...int) {
	c.Helper()
	sends := c.profile(profile).byLocation("visits", "MPI_Send")
	for rank := range 5 {
		if slices.Contains(ranks, rank) && sends[rank] != laps || !slices.Contains(ranks, rank) && sends[rank] != 0 {
			c.Errorf("the ranks have sent %v times", sends)
		}
	}
}

// wantCausalOrder checks that no rank leaves a barrier before all are in it, and perhaps that no message arrives before
// it is sent.
func (c *cluster) wantCausalOrder(laps int, messages bool) {
	c.Helper()
	type message struct{ receiver, lap int }
	sent, received := map[message]otf2.Time{}, map[message]otf2.Time{}
	var entered, left [5][]otf2.Time
	c.replay(func(id otf2.LocationID, e *otf2.Event) {
		switch e.Kind {
		case otf2.MpiSend:
			sent[message{int(e.Peer), int(e.Tag)}] = e.Time
		case otf2.MpiIrecv:
			received[message{int(id), int(e.Tag)}] = e.Time
		case otf2.MpiCollectiveBegin:
			entered[id] = append(entered[id], e.Time)
		case otf2.MpiCollectiveEnd:
			left[id] = append(left[id], e.Time)
		}
	}).wantWhole()
	for m, at := range sent {
		if messages && received[m] < at || len(sent) != 5*laps {
			c.Errorf("%+v, of %d, arrives %d ticks before it is sent", m, len(sent), at-received[m])
		}
	}
	for i := range 25 {
		for call, at := range entered[i/5] {
			if call > 0 && call <= laps && left[i%5][call] < at {
				c.Errorf("rank %d leaves barrier %d %d ticks before rank %d enters", i%5, call, at-left[i%5][call], i/5)
			}
		}
	}
}

// skewWallClocks completes the trace again as if each host's date had been wrong, which no namespace can arrange.
func (c *cluster) skewWallClocks() {
	paths, _ := filepath.Glob(c.path("out/pieces/*" + tracing.Extension))
	for i, path := range paths {
		var part tracing.Part
		if err := json.Unmarshal(contentOf(c.T, path), &part); err != nil {
			c.Fatal(err)
		}
		skew := int64([]time.Duration{0, 3 * time.Second, -time.Hour, 20 * time.Millisecond}[i%4])
		part.First.Nanoseconds, part.Last.Nanoseconds = part.First.Nanoseconds+skew, part.Last.Nanoseconds+skew
		if err := part.Save(path); err != nil {
			c.Fatal(err)
		}
	}
	if err := tracing.Assemble(c.path("out")); err != nil || len(paths) < 4 {
		c.Fatal(err, paths)
	}
}

func TestHostsThatShareADirectory(t *testing.T) {
	const laps = 30
	for m, analysts := range map[mpi][][]int{openMPI: {{0, 1}, {1, 2, 2, 2}}, mpich: {{0, 1, 1}, {1, 0, 1, 1}}} {
		t.Run(m.name, func(t *testing.T) {
			c := newCluster(t)
			c.buildRace(m)
			command := slices.Concat([]string{hostedBinary, "run", "-o", "out", "--trace", "--"}, m.across(fiveRanks, "./app", fmt.Sprint(laps)))
			if o := c.must(c.onHead(command...)...); !strings.Contains(o.stderr, "measured 5 processes") {
				t.Error(o.stderr)
			}
			if reason := c.wantNodes("out/profile.cubex", fiveRanksTree).Get(pieces.IncompleteKey); reason != "" {
				t.Error(reason)
			}
			c.wantLaps("out", laps, 0, 1, 2, 3, 4)
			if files, _ := pieces.Paths(c.path("out")); len(files) != 4 {
				t.Errorf("four nodes have left %v", files)
			}
			c.wantCausalOrder(laps, true)
			c.skewWallClocks()
			c.wantCausalOrder(laps, false) // barriers on shared cores are too slow to order every message

			alone, _ := analyze(t, c.path("out"), "--cores", "1")
			for i, perHost := range analysts {
				report := fmt.Sprintf("report%d.cubex", i)
				c.must(c.onHead(m.across(perHost, hostedBinary, "analyze", "out", "-o", report)...)...)
				wantSameAnalysis(t, c.path(report), alone)
			}
		})
	}
}

func TestATracedJobOutlivesACollector(t *testing.T) {
	c := newCluster(t)
	c.buildRace(openMPI)
	j := c.start(openMPI.across(fiveRanks, "-x", "CUBIST_CACHE",
		hostedBinary, "run", "-o", "out", "--trace", "--", "./app", "3", "go", "400000")...)
	c.until("n1 to save its ranks", func() (string, bool) {
		part := c.shell("n0", "cat out/pieces/n1-*"+tracing.Extension+" || :")
		return part, strings.Count(part, `"MPI":true`) == 2
	})
	c.killCollector("n1", sharedFolder+"/out")
	c.shell("n0", "touch go")
	said := c.finish(j)
	attrs := c.wantNodes("out/profile.cubex", fiveRanksTree)
	if reason := attrs.Get(pieces.IncompleteKey); !lostOnN1.MatchString(reason) || strings.Count(said, reason) != 1 {
		t.Errorf("the profile says %q, and the job:\n%s", reason, said)
	}
	c.wantLaps("out", 3, 0, 3, 4)
	if trace, err := otf2.Open(c.path("out")); err != nil {
		t.Error(err)
	} else if len(trace.Processes) != 5 || trace.Properties[otf2.PartialProperty] == "" {
		t.Errorf("the trace has %d processes, and says %q", len(trace.Processes), trace.Description)
	}
}

var lostOnN1 = regexp.MustCompile(`^2 of 5 processes were not measured to their end \(last heard after .*: ranks 1–2 on n1\)$`)

const hostedServer = "http://n0:7474"

// serve starts a server on n0, whose process ID is in /tmp/server.pid there.
func (c *cluster) serve() {
	c.shell("n0", hostedBinary+" serve --data /tmp/data --listen n0:7474 > /tmp/server.log 2>&1 & echo $! > /tmp/server.pid")
	c.until("the server", func() (string, bool) { return c.shell("n0", "cat /tmp/server.log"), c.get("/api/experiments") != "" })
}

// get returns "" if the server does not answer.
func (c *cluster) get(path string) string {
	return c.try(c.onHead(
		"curl", "--silent", "--fail", "--location", "--noproxy", "*", "--oauth2-bearer", libraryToken, hostedServer+path,
	)...).stdout
}

var (
	streamedID = regexp.MustCompile(`run-[0-9a-f]{16}`)
	standing   = regexp.MustCompile(`<span class="size">[^<]*|id="mark" data-state="\w+|<p class="why[^>]*>[^<]*`)
)

// awaitPage waits until what the page of the only run says of its standing matches a pattern.
func (c *cluster) awaitPage(pattern string) {
	c.Helper()
	c.until(pattern, func() (string, bool) {
		page := c.get("/watch/" + streamedID.FindString(c.get("/api/experiments")))
		saw := strings.Join(standing.FindAllString(page, -1), " ")
		return saw, regexp.MustCompile(pattern).MatchString(saw)
	})
}

// download waits until the server has stored the run with all ranks' ends, and puts it into the lab's folder.
func (c *cluster) download(name string) {
	c.Helper()
	c.until("the stored run", func() (string, bool) {
		listing := c.get("/api/experiments")
		c.shell("n0", "cp /tmp/data/uploads/*/profile.cubex "+name+" || :")
		stdout, _, _ := run(c.T, "dump", c.path(name), "--by", "region")
		return listing, strings.Contains(stdout, "MPI_Finalize") && !strings.Contains(listing, `"running"`)
	})
}

// install gives each host a cubist and a probe in its own /tmp, as sbcast would.
func (c *cluster) install() {
	c.shell("n0", "mkdir kit && cp "+hostedBinary+" kit && kit/cubist probe kit")
	for n := range 4 {
		c.shell(fmt.Sprint("n", n), "cp -r "+sharedFolder+"/kit /tmp")
	}
}

func TestHostsThatShareOnlyAServer(t *testing.T) {
	c := newCluster(t, "CUBIST_TOKEN="+libraryToken)
	c.buildRace(mpich, "-finstrument-functions")
	c.install()
	c.serve()
	c.shell("n2", "mkdir /tmp/out && touch /tmp/out/profile.cubex") // from an earlier job on that node
	if err := os.WriteFile(c.path("filter"), []byte("SCOREP_REGION_NAMES_BEGIN EXCLUDE await SCOREP_REGION_NAMES_END"), 0o600); err != nil {
		t.Fatal(err)
	}
	command := []string{"CUBIST_CACHE=/tmp/cache", "/tmp/kit/cubist", "run", "-o", "/tmp/out", "--filter", "filter", "--server", hostedServer, "--"}
	said := c.must(c.onHead(append(command, mpich.across(fiveRanks, "./app", "3")...)...)...).stderr
	if strings.Count(said, "watch it at") != 1 || !strings.Contains(said, "The whole run is at") || strings.Contains(said, "incomplete") {
		t.Error(said)
	}
	c.download("whole.cubex")
	if reason := c.wantNodes("whole.cubex", fiveRanksTree).Get(pieces.IncompleteKey); reason != "" {
		t.Error(reason)
	}
	c.wantLaps("whole.cubex", 3, 0, 1, 2, 3, 4)
	if regions := mustRun(t, "dump", c.path("whole.cubex"), "--by", "region"); strings.Contains(regions, "await") {
		t.Errorf("a node did not get the filter:\n%s", regions)
	}
	c.shell("n0", "test ! -e /tmp/cache") // nothing was compiled
	c.shell("n2", "test ! -e /tmp/out/pieces && ls /tmp/out-2/pieces/n2-*.piece")
}

func TestAStreamedJobOutlivesALinkACollectorAndItsServer(t *testing.T) {
	c := newCluster(t, "CUBIST_TOKEN="+libraryToken)
	c.buildRace(openMPI)
	c.serve()
	j := c.start(openMPI.across(fiveRanks, "-x", "CUBIST_TOKEN", "-x", "CUBIST_CACHE",
		hostedBinary, "run", "-o", "/tmp/out", "--server", hostedServer, "--", "./app", "3", "go")...)
	c.awaitPage(`5 processes.*"live$`)
	c.until("one connection from each node", func() (string, bool) {
		sockets := c.shell("n0", "ss --no-header --tcp state established sport = :7474")
		return sockets, strings.Count(sockets, "\n") == 4
	})
	c.until("MPI_Init to end", func() (string, bool) {
		page := c.get("/watch/" + streamedID.FindString(c.get("/api/experiments")))
		return page, regexp.MustCompile(`<b>ranks 0–4</b> app\s*<`).MatchString(page)
	})

	c.shell("n0", "ip link set to-n2 down")
	c.killCollector("n1", "/tmp/out")
	c.awaitPage(`"live .*Stale: ranks 1–3 on n1, n2,`)
	c.until("the server to keep the stale pieces", func() (string, bool) {
		kept := c.shell("n0", "ls /tmp/data/streams/*/ || :")
		return kept, strings.Count(kept, "\n") >= 2
	})
	c.shell("n0", "kill -KILL $(cat /tmp/server.pid)")
	c.serve()
	c.awaitPage(`5 processes.*"live .*Stale: ranks 1–3 on n1, n2,`)
	c.shell("n0", "ip link set to-n2 up && touch go")
	c.finish(j)

	c.awaitPage(`"incomplete .*ranks 1–2 on n1`)
	c.download("survived.cubex")
	if reason := c.wantNodes("survived.cubex", fiveRanksTree).Get(pieces.IncompleteKey); !lostOnN1.MatchString(reason) {
		t.Error(reason)
	}
	c.wantLaps("survived.cubex", 3, 0, 3, 4)
}

// The variables are those that srun's manual lists, and the two by which a PMIx client learns who it is. Under mpirun in
// an allocation, the daemons of the other nodes are the tasks of a step.
func TestRanksAgreeOnARunByTheirLaunchersVariables(t *testing.T) {
	c := newCluster(t)
	const batch = "SLURM_JOB_ID=77 SLURM_NTASKS=4 "
	for i, variables := range []func(rank int) string{
		func(rank int) string {
			return fmt.Sprintf("SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=%d", rank)
		},
		func(rank int) string {
			return fmt.Sprintf("SLURM_STEP_ID=1 SLURM_STEP_NUM_TASKS=4 SLURM_PROCID=%d", rank)
		},
		func(rank int) string {
			step := fmt.Sprintf("SLURM_STEP_ID=2 SLURM_STEP_NUM_TASKS=3 SLURM_PROCID=%d", rank-1)
			return fmt.Sprintf("PMIX_NAMESPACE=prte-n0-9@1 PMIX_RANK=%d %s", rank, []string{"SLURM_PROCID=0", step}[min(rank, 1)])
		},
	} {
		for _, rank := range []int{2, 0, 3, 1} {
			c.shell(fmt.Sprint("n", rank), fmt.Sprintf("cd %s; %s CUBIST_CACHE=/mnt/bin/cache %s run -o out -- true",
				sharedFolder, batch+variables(rank), hostedBinary))
		}
		dir := []string{"out", "out-2", "out-3"}[i]
		if attrs := c.wantNodes(dir+"/profile.cubex", "n0: 0; n1: 1; n2: 2; n3: 3"); attrs.Get(pieces.IncompleteKey) != "" || attrs.Get("Job") != "77" {
			t.Errorf("%s: %v", dir, attrs)
		}
	}
}
