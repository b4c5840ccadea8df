//go:build unix

package otf2_test

import (
	"errors"
	"syscall"
	"testing"

	"cubist/measure/otf2"
	"cubist/measure/otf2/otf2test"
)

func TestMoreReadersThanFilesMayBeOpen(t *testing.T) {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: 64, Max: limit.Max}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit) })
	trace := generate(t, otf2test.Shape{Ranks: 200})
	var readers []*otf2.Reader
	for id := range otf2.LocationID(200) {
		if readers = append(readers, trace.Read(id)); readers[id].Next() == nil {
			t.Fatal(readers[id].Err())
		}
	}
}

// A limit on the size of files cuts a write short, as a full disk does.
func TestAFailedWriteLeavesAWholeFile(t *testing.T) {
	const chunk = 1 << 20
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit); err != nil {
		t.Fatal(err)
	}
	for _, small := range []syscall.Rlimit{{Cur: 200_001}, {Cur: chunk - 1}, {Cur: chunk}, {Cur: chunk + 200_001}} {
		b := otf2test.New(1)
		b.Rank(0).Call("step", 0, 1)
		anchor := b.Open(t).Anchor
		small.Max = limit.Max
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &small); err != nil {
			t.Fatal(err)
		}
		w := otf2.NewWriter(anchor, 0)
		for time := otf2.Time(0); w.Size() < 2*chunk; time += 2 {
			w.Enter(time, 0)
			w.Leave(time+1, 0)
		}
		err := errors.Join(w.Flush(), syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
		r := open(t, anchor).Read(0)
		if n := uint64(len(events(r))); !errors.Is(err, syscall.EFBIG) || r.Err() != nil || n == 0 || n != w.Saved() {
			t.Errorf("at %d bytes, %v: read %d of %d events, and %v", small.Cur, err, n, w.Saved(), r.Err())
		}
	}
}
