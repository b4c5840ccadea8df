//go:build unix

package cubex_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubex"
)

// saveFixture writes pieces of a file at their offsets. What lies between them takes no disk space.
func saveFixture(t *testing.T, pieces map[int]string) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "profile.cubex"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for offset, piece := range pieces {
		if _, err := file.WriteAt([]byte(piece), int64(offset)); err != nil {
			t.Fatal(err)
		}
	}
	return file.Name()
}

func openFixture(t *testing.T, path string) *cube.Experiment {
	t.Helper()
	e, err := cubex.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = e.Close() })
	return e
}

func TestMemberOver8GiB(t *testing.T) {
	const calls, locations, valueBytes = 2049, 2048, 2048
	const rowBytes = locations * valueBytes
	const size = 10 + calls*rowBytes
	var threads strings.Builder
	for id := 2; id < locations; id++ {
		fmt.Fprintf(&threads, `<location Id="%d"/>`, id)
	}
	anchor := anchorXML("main("+strings.Repeat("a ", calls-1)+")", metricXML(0, "time", "EXCLUSIVE", "NDOUBLES(256)"))
	anchor = edited(anchor, "</locationgroup>", threads.String()+"</locationgroup>")
	record := fmt.Sprintf("19 size=%d\n", size)
	gnu := []byte(tarHeader("0.data", '0', 0))
	copy(gnu[124:], encoded(big, uint32(0x80000000), uint64(size)))
	for name, header := range map[string]string{
		"PAX": tarHeader("PaxHeader/0.data", 'x', 19) + record + zeroBytes(493) + tarHeader("0.data", '0', size),
		"GNU": string(gnu),
	} {
		e := openFixture(t, saveFixture(t, map[int]string{
			0: header + plainData(),
			len(header) + size - 8: doubles(42) + zeroBytes(-size&511) +
				tarOf(anchor, tarMember("0.index", denseIndexOf(little))),
		}))
		s := e.Select(e.Metrics.Whole(0))
		s.Calls = []arrow.Term{e.Calls.Term(calls-1, true)}
		last, err := e.ByLocation(s)
		if err != nil {
			t.Fatal(err)
		}
		expectNumbers(t, name, last.Numbers()[locations-2:], 0, 42)
	}
}

func TestFileCutShortWhileOpen(t *testing.T) {
	for name, values := range map[string]string{
		"in place":   plainValues,
		"converted":  rowMembers("0", denseIndexOf(big), plainData(plainRows...)),
		"compressed": rowMembers("0", denseIndexOf(little), compressedData(little, plainRows...)),
	} {
		path := saveFixture(t, map[int]string{0: tarOf(plainAnchor, values)})
		e := openFixture(t, path)
		if err := os.Truncate(path, 0); err != nil {
			t.Fatal(err)
		}
		if err := queryEverything(e); !errors.Is(err, arrow.ErrFault) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%s: got %v", name, err)
		}
		if e.Regions[0].Name != "main" || e.System.LocationName(1) != "second" {
			t.Errorf("%s: the names went with the file", name)
		}
	}
}

func TestFileReplacedWhileOpen(t *testing.T) {
	path := saveFixture(t, map[int]string{0: tarOf(plainAnchor, plainValues)})
	e := openFixture(t, path)
	if err := os.Rename(saveFixture(t, map[int]string{0: "something else"}), path); err != nil {
		t.Fatal(err)
	}
	_, _, byLocation := numbersOf(t, e, "time")
	expectNumbers(t, "by location", byLocation, 10, 20)
}
