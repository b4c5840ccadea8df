package waits

import (
	"math"
	"strings"
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

// misread changes the timestamps of each rank to those that a bad clock would have given.
func (p *program) misread(reading func(rank int, time otf2.Time) otf2.Time) {
	for rank, calls := range p.calls {
		for i := range p.Rank(rank).Events {
			e := &p.Rank(rank).Events[i]
			e.Time = reading(rank, e.Time)
		}
		for _, c := range calls {
			c.enter, c.leave = reading(rank, c.enter), reading(rank, c.leave)
		}
	}
}

func TestRecordedOffsetsUndoSkewAndDrift(t *testing.T) {
	p := randomProgram(3, 200, 10)
	_, want := analyze(t, p.Open(t), Options{})
	reading := func(rank int, time otf2.Time) otf2.Time { return time + otf2.Time(rank)*(1e12+time/1024) }
	p.misread(reading)
	for rank := range p.calls {
		for _, time := range []otf2.Time{0, 1 << 44} {
			p.Rank(rank).Offsets = append(p.Rank(rank).Offsets, otf2.ClockOffset{Time: reading(rank, time), Offset: time - reading(rank, time)})
		}
	}
	report, found := analyze(t, p.Open(t), Options{})
	wantRemarks(t, report)
	for c, value := range want {
		// Each timestamp is rounded by up to as many ticks as its rank is.
		if modelDelays[c.metric] != "" && math.Abs(found[c]-value) > 200*2*7 {
			t.Errorf("%v is %v, want %v", c, found[c], value)
		}
	}
}

func TestTheLogicalClockPutsEveryMessageInOrder(t *testing.T) {
	for seed := range uint64(24) {
		p := randomProgram(seed, 300, int(seed%3)*10)
		p.Clock.TicksPerSecond = 1e9
		p.misread(func(rank int, time otf2.Time) otf2.Time {
			drift := float64(time) * 0.02 * float64(seed%4) * math.Cos(float64(rank))
			return time + otf2.Time(drift) + otf2.Time((rank*5+1)%7)<<33
		})
		trace := p.Open(t)
		report, found := analyze(t, trace, Options{Partitions: 1})
		wantRemarks(t, report, "ran backward", "Timestamps were moved")
		if len(report.Evidence.Remarks) > 1 {
			t.Errorf("seed %d: %q", seed, report.Evidence.Remarks)
		}
		inOrder := func(sender, receiver *call) {
			sent := report.Evidence.Clock(otf2.ProcessID(sender.rank)).At(sender.enter)
			if received := report.Evidence.Clock(otf2.ProcessID(receiver.rank)).At(receiver.leave); received < sent {
				t.Fatalf("seed %d: %s ends at %d, before %s begins at %d", seed, receiver.name, received, sender.name, sent)
			}
		}
		for _, m := range p.messages {
			inOrder(m.send, m.receive)
		}
		for _, all := range p.collectives[1 : len(p.collectives)-1] {
			for i, c := range all.calls {
				for _, sender := range all.needs(i) {
					inOrder(sender, c)
				}
			}
		}
		_, again := analyze(t, trace, Options{Partitions: 3})
		again.mustEqual(t, found, func(string) bool { return true })
	}
}

func TestClocksCanBeLeftAsRecorded(t *testing.T) {
	b := otf2test.New(2)
	b.Rank(0).Recv(1, 10, 50)
	b.Rank(1).Send(0, 60, 65)
	report, found := analyze(t, b.Open(t), Options{RecordedClocks: true})
	found.want(t, results{{"mpi_latesender", "MPI_Recv", 0}: 40})
	wantRemarks(t, report, "1 message and 0 collective operations ran backward, by up to 10", "left as they are")
}

func TestUnrecordedMessagesAreNotBlamedOnClocks(t *testing.T) {
	b := otf2test.New(2)
	b.Properties = map[string]string{"OTF2::MPI_COMMUNICATION_COMPLETE": "false"}
	b.Rank(0).Recv(1, 10, 20).Recv(1, 30, 70)
	b.Rank(1).Add(50, otf2.MeasurementOnOff, otf2.Detail{Mode: 1}).Send(0, 60, 65)
	report, _ := analyzeBuilt(t, b)
	if wantRemarks(t, report, "Some went unrecorded"); report.Evidence.Clocks != nil {
		t.Error("the clocks were changed")
	}
}

func TestMessagesThatCauseEachOtherDoNotHang(t *testing.T) {
	b := otf2test.New(2)
	for rank := range 2 {
		b.Rank(rank).Recv(1-rank, 10, 50).Send(1-rank, 60, 65).Recv(1-rank, 70, 80).Send(1-rank, 80, 85)
	}
	report, _ := analyze(t, b.Open(t), Options{Partitions: 2})
	if all := strings.Join(report.Evidence.Remarks, " "); !strings.Contains(all, "probably mismatched") {
		t.Errorf("the remarks are %q", all)
	}
}
