package waits

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"cubist/cube/cubetest"
	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

func TestUnmatchedMessagesAreCounted(t *testing.T) {
	b := otf2test.New(2)
	b.Rank(0).Recv(1, 0, 5, otf2test.Tag(1)).Recv(1, 10, 50).Send(1, 50, 51).Send(9, 52, 53)
	b.Rank(1).Send(0, 40, 45)
	report, found := analyzeBuilt(t, b)
	found.want(t, results{{"mpi_latesender", "MPI_Recv", 0}: 30})
	wantRemarks(t, report, "2 sends that nothing receives", "1 receive that nothing sends to")
}

func TestAMissingLocationLeavesTheWaitsAmongTheOthers(t *testing.T) {
	b := otf2test.New(3)
	for rank := range 3 {
		b.Rank(rank).Collective(otf2.Barrier, otf2.Time(10*rank), 50)
	}
	trace := b.Open(t)
	if err := os.Remove(otf2.EventFile(trace.Anchor, 2)); err != nil {
		t.Fatal(err)
	}
	report, found := analyze(t, trace, Options{Partitions: 2})
	found.want(t, results{{"mpi_barrier_wait", "MPI_Barrier", 0}: 10})
	wantRemarks(t, report, "1 location could not be read", "2.evt", "1 collective operation")
}

func corpusTraces(t *testing.T) []string {
	anchors, _ := filepath.Glob(cubetest.Corpus(t, "*", "*", "*.otf2"))
	if len(anchors) == 0 {
		t.Fatal("the corpus has no traces")
	}
	return anchors
}

func TestEveryTraceOfTheCorpusGivesAReport(t *testing.T) {
	for _, anchor := range corpusTraces(t) {
		trace, err := otf2.Open(anchor)
		if err != nil {
			t.Fatal(err)
		}
		report, found := analyze(t, trace, Options{})
		if report.MergeProfile(trace); found.total("critical_path") <= 0 || found.total("critical_path") > found.total("time") {
			t.Errorf("%s: the critical path is %v of %v", anchor, found.total("critical_path"), found.total("time"))
		}
		if err := report.Write(io.Discard); err != nil {
			t.Error(err)
		}
	}
}

// harm cuts a file of a trace short, or changes a few of its bytes.
func harm(t *testing.T, random *rand.Rand, path string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if random.IntN(3) == 0 {
		content = content[:random.IntN(len(content)+1)]
	}
	for n := random.IntN(3); n > 0 && len(content) > 0; n-- {
		content[random.IntN(len(content))] = byte(random.IntN(1 << (1 + random.IntN(8))))
	}
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestDamagedTracesGiveAReport(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, original := range corpusTraces(t) {
		for range 6 {
			dir := filepath.Join(t.TempDir(), "copy")
			if err := os.CopyFS(dir, os.DirFS(filepath.Dir(original))); err != nil {
				t.Fatal(err)
			}
			files, _ := filepath.Glob(filepath.Join(dir, "traces", "*.evt"))
			for range 3 {
				harm(t, random, files[random.IntN(len(files))])
			}
			trace, err := otf2.Open(dir)
			if err != nil {
				t.Fatal(err)
			}
			analyze(t, trace, Options{Partitions: 2})
		}
	}
}

// Any events at all, in any order, must give a report.
func FuzzEvents(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 100 {
		seed := make([]byte, 4*random.IntN(200))
		for i := range seed {
			seed[i] = byte(random.Uint32())
		}
		f.Add(seed)
	}
	names := []string{
		"work", "MPI_Init", "MPI_Finalize", "MPI_Wait", "MPI_Probe", "MPI_Win_post", "MPI_Win_start", "MPI_Win_complete",
		"MPI_Win_wait", "!$omp parallel", "!$omp barrier", "!$omp critical",
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		b := otf2test.New(2)
		tracks, now := []*otf2test.Track{b.Rank(0), b.Thread(0, 1), b.Rank(1)}, make([]otf2.Time, 3)
		comms := []otf2.CommID{otf2test.World, otf2test.World, b.Team(0, 0, 1), otf2.None}
		b.Window(otf2test.World)
		b.Rank(0).Call("work", 0, 0)
		for ; len(code) >= 4; code = code[4:] {
			i, x, y := int(code[0])%3, code[2], code[3]
			now[i] += otf2.Time(code[0] >> 5)
			e := otf2.Event{
				Time: now[i], Kind: otf2.BufferFlush + otf2.Kind(code[1]%120),
				Op: otf2.Op(x % 20), Comm: comms[y%4], Peer: int32(y>>2&3) - 1, Bytes: uint64(y >> 4 & 1), Received: uint64(y >> 5 & 1),
				ID: uint64(y >> 6), Order: uint32(x % 3), Mode: x & 1, Group: 1, Stop: now[i] + otf2.Time(x%4),
			}
			switch {
			case e.Kind > otf2.CommDestroy || e.Kind == otf2.Enter || e.Kind == otf2.Leave:
				e = otf2.Event{Time: now[i], Kind: otf2.Enter + otf2.Kind(y&1), Region: b.Region(names[int(x)%len(names)])}
			case e.Kind > otf2.ThreadTaskComplete && e.Kind < otf2.ProgramEnd:
				e.Kind = otf2.MpiSend + e.Kind%10
			case e.Kind > otf2.MpiCollectiveEnd && e.Kind < otf2.RmaWinCreate:
				e.Kind = otf2.ThreadFork + e.Kind%4
			}
			tracks[i].Events = append(tracks[i].Events, e)
		}
		analyze(t, b.Open(t), Options{Partitions: 2})
	})
}

func TestAnAnalysisEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, err := Analyze(ctx, randomProgram(1, 100, 10).Open(t), Options{Partitions: 2, Progress: func(Progress) { cancel() }})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
}
