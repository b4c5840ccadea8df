//go:build unix

package otf2_test

import (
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
