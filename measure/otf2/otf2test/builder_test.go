package otf2test_test

import (
	"slices"
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

func TestBuiltTraceReadsBack(t *testing.T) {
	b := otf2test.New(2)
	b.Team(0, 0, 1)
	b.Rank(0).Recv(1, 10, 50, otf2test.Tag(7)).Collective(otf2.Bcast, 50, 60)
	b.Rank(1).Send(0, 40, 45, otf2test.Tag(7)).Collective(otf2.Bcast, 45, 60)
	trace := b.Open(t)

	var got []otf2.Kind
	r := trace.Read(0)
	for e := range r.All() {
		got = append(got, e.Kind)
		if e.Kind == otf2.MpiRecv && (trace.Peer(e.Comm, 0, e.Peer) != 2 || e.Tag != 7 || e.Time != 50) {
			t.Errorf("received %+v, want tag 7 at 50 from location 2, which follows the threads of rank 0", e)
		}
		if e.Kind == otf2.MpiCollectiveEnd && (e.Bytes != 16 || e.Received != 8) {
			t.Errorf("the root sent %d and received %d bytes, want 16 and 8", e.Bytes, e.Received)
		}
	}
	want := []otf2.Kind{
		otf2.Enter, otf2.MpiRecv, otf2.Leave, otf2.Enter, otf2.MpiCollectiveBegin, otf2.MpiCollectiveEnd, otf2.Leave,
	}
	if !slices.Equal(got, want) || r.Err() != nil {
		t.Errorf("read %v, %v; want %v", got, r.Err(), want)
	}
}
