package e2e

import (
	"compress/gzip"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/cube/cubetest"
)

func TestStoredValuesAgreeWithCubeLib(t *testing.T) { checkTables(t, "stored") }

// checkTables compares dump with every table of a variant, to 1e-9 of each metric's magnitude.
func checkTables(t *testing.T, variant string, flags ...string) {
	suffix := "." + variant + ".path.csv.gz"
	tables, err := filepath.Glob(cubetest.Corpus(t, "expected", "*"+suffix))
	if err != nil || len(tables) == 0 {
		t.Fatalf("found no %s tables: %v", variant, err)
	}
	for _, table := range tables {
		name := strings.TrimSuffix(filepath.Base(table), suffix)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			profile := cubetest.Corpus(t, strings.Split(name, "--")...)
			byPath := readTable(t, table)
			magnitude := map[string]float64{}
			for _, r := range byPath {
				magnitude[r["metric"]] += math.Abs(r.number(t, "exclusive"))
			}
			compare(t, byPath, dump(t, profile, "path", flags...), magnitude, "path", "inclusive", "exclusive")
			byLocation := readTable(t, strings.TrimSuffix(table, "path.csv.gz")+"location.csv.gz")
			compare(t, byLocation, dump(t, profile, "location", flags...), magnitude, "location", "value")
		})
	}
}

func readTable(t *testing.T, path string) []record {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	text, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return parseCSV(t, string(text))
}

// compare checks both ways, with a missing row as zero. The tables leave out the metrics that CubeLib gets wrong.
func compare(t *testing.T, want, got []record, magnitude map[string]float64, key string, columns ...string) {
	t.Helper()
	pairs, listed := map[[2]string][2]record{}, map[string]bool{}
	for side, records := range [][]record{want, got} {
		for _, r := range records {
			if listed[r["metric"]] = listed[r["metric"]] || side == 0; listed[r["metric"]] {
				id := [2]string{r["metric"], r[key]}
				pair := pairs[id]
				pair[side] = r
				pairs[id] = pair
			}
		}
	}
	faults := 0
	for id, pair := range pairs {
		agree := pair[0] == nil || pair[1] == nil ||
			pair[0]["region"] == pair[1]["region"] && pair[0]["parent"] == pair[1]["parent"]
		for _, column := range columns {
			agree = agree && math.Abs(pair[0].number(t, column)-pair[1].number(t, column)) <= 1e-9*magnitude[id[0]]
		}
		if !agree {
			t.Errorf("want %v, got %v", pair[0], pair[1])
			if faults++; faults == 5 {
				t.FailNow()
			}
		}
	}
}
