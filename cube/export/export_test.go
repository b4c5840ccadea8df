package export_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/file"
	"github.com/google/pprof/profile"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/export"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func written(t *testing.T, e *cube.Experiment, extension string, metrics ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	options := export.Options{Metrics: metrics}
	if err := export.Write(t.Context(), &out, e, must(export.FormatOf(extension)), options); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

// small has two ranks. The second never calls a, and nothing calls idle.
func small() *cube.Experiment {
	e := cubetest.New("main(a(b) idle)", 2, 1)
	cubetest.AddMetric[int64](e, "", "visits", 1, 1, 2, 0, 3, 0, 0, 0)
	cubetest.AddMetric(e, "", "time", 1, 0.5, 0, 0, 0.25, 0, 0, 0)
	cubetest.AddMetric(e, "time", "unused", make([]float64, 8)...)
	return e
}

// tableReaders turn each format into lines of text, with the columns' names first.
var tableReaders = map[string]func([]byte) []string{".csv": readCSV, ".arrow": readArrow, ".parquet": readParquet}

func readCSV(content []byte) (lines []string) {
	for _, row := range must(csv.NewReader(bytes.NewReader(content)).ReadAll()) {
		lines = append(lines, strings.Join(row, "|"))
	}
	return lines
}

func transposed(columns [][]string) (lines []string) {
	row := make([]string, len(columns))
	for i := range columns[0] {
		for c := range columns {
			row[c] = columns[c][i]
		}
		lines = append(lines, strings.Join(row, "|"))
	}
	return lines
}

func readArrow(content []byte) []string {
	reader := must(ipc.NewFileReader(bytes.NewReader(content)))
	var columns [][]string
	for _, field := range reader.Schema().Fields() {
		columns = append(columns, []string{field.Name})
	}
	for i := range reader.NumRecords() {
		for c, values := range must(reader.Record(i)).Columns() {
			for row := range values.Len() {
				columns[c] = append(columns[c], strings.Replace(values.ValueStr(row), "(null)", "", 1))
			}
		}
	}
	return transposed(columns)
}

func readParquet(content []byte) []string {
	reader := must(file.NewParquetReader(bytes.NewReader(content)))
	columns := make([][]string, reader.MetaData().Schema.NumColumns())
	for c := range columns {
		columns[c] = []string{reader.MetaData().Schema.Column(c).Name()}
		for g := range reader.NumRowGroups() {
			group := reader.RowGroup(g)
			switch chunk := must(group.Column(c)).(type) {
			case *file.Int32ColumnChunkReader:
				columns[c] = append(columns[c], readChunk(group.NumRows(), chunk.ReadBatch)...)
			case *file.Float64ColumnChunkReader:
				columns[c] = append(columns[c], readChunk(group.NumRows(), chunk.ReadBatch)...)
			case *file.ByteArrayColumnChunkReader:
				columns[c] = append(columns[c], readChunk(group.NumRows(), chunk.ReadBatch)...)
			}
		}
	}
	return transposed(columns)
}

func readChunk[T int32 | float64 | parquet.ByteArray](
	rows int64, read func(int64, []T, []int16, []int16) (int64, int, error),
) []string {
	values, defined, cells := make([]T, rows), slices.Repeat([]int16{1}, int(rows)), make([]string, rows)
	if _, _, err := read(rows, values, defined, nil); err != nil {
		panic(err)
	}
	for i := range cells {
		if defined[i] == 1 {
			cells[i], values = fmt.Sprint(values[0]), values[1:]
		}
	}
	return cells
}

func wantTables(t *testing.T, e *cube.Experiment, want []string, metrics ...string) {
	t.Helper()
	want = slices.Insert(want, 0, "metric|path|parent|region|location|rank|thread|inclusive|exclusive")
	for extension, read := range tableReaders {
		got := read(written(t, e, extension, metrics...))
		if len(got) != len(want) {
			t.Errorf("%s: got %d lines, want %d", extension, len(got), len(want))
		}
		for i := range min(len(got), len(want)) {
			if got[i] != want[i] {
				t.Errorf("%s, line %d: got %s, want %s", extension, i, got[i], want[i])
				break
			}
		}
	}
}

func TestTablesHaveARowForEachValue(t *testing.T) {
	time := []string{
		"time|0|-1|main|0|0|0|1.25|1", "time|0|-1|main|1|1|0|0.5|0.5", "time|1|0|a|0|0|0|0.25|0",
		"time|2|1|b|0|0|0|0.25|0.25",
	}
	wantTables(t, small(), append([]string{
		"visits|0|-1|main|0|0|0|6|1", "visits|0|-1|main|1|1|0|1|1", "visits|1|0|a|0|0|0|5|2", "visits|2|1|b|0|0|0|3|3",
	}, time...))
	wantTables(t, small(), time, "time")
	wantTables(t, small(), nil, "unused")
}

func TestUndefinedValuesAreNull(t *testing.T) {
	e := cubetest.New("main(a)", 1, 1)
	m, least := cubetest.AddMetric(e, "", "least", 0.0, 0), cube.NewSparse(cube.Minimum)
	least.Add(1, 0, 3)
	m.Kind, m.Values = cube.Minimum, least.Stored(&e.Calls, 1)
	wantTables(t, e, []string{"least|0|-1|main|0|0|0|3|", "least|1|0|a|0|0|0|3|3"})
}

// The table is larger than a row group, and each call path's row is larger than a batch.
func TestTablesOfManyBatches(t *testing.T) {
	const calls, ranks, threads = 8, 10_000, 4
	e := cubetest.New(strings.Repeat("f g ", calls/2), ranks, threads)
	var want []string
	values := make([]float64, calls*ranks*threads)
	for i := range values {
		call, location := i/(ranks*threads), i%(ranks*threads)
		if values[i] = float64(i % 1000); values[i] != 0 {
			want = append(want, fmt.Sprintf("time|%d|-1|%c|%d|%d|%d|%d|%[6]d",
				call, "fg"[call%2], location, location/threads, location%threads, i%1000))
		}
	}
	cubetest.AddMetric(e, "", "time", values...)
	wantTables(t, e, want)
}

func TestNamesStayText(t *testing.T) {
	e := cubetest.New("main", 1, 1)
	cubetest.AddMetric(e, "", "@time", 1.0)
	e.Regions[0].Name = "=cmd(\"a\",b);\n"
	if got := readCSV(written(t, e, ".csv"))[1]; got != `'@time|0|-1|'=cmd("a",b);\u000a|0|0|0|1|1` {
		t.Errorf("the CSV has %s", got)
	}
	if got := string(written(t, e, ".folded")); got != `=cmd("a",b): 1000000`+"\n" {
		t.Errorf("the stacks are %q", got)
	}
}

func TestFilesDescribeTheirMetrics(t *testing.T) {
	const want = `[{"name":"unused","title":"unused","unit":"sec","parent":"time"}]`
	inArrow, _ := must(ipc.NewFileReader(bytes.NewReader(written(t, small(), ".arrow", "unused")))).
		Schema().Metadata().GetValue("cubist.metrics")
	inParquet := must(file.NewParquetReader(bytes.NewReader(written(t, small(), ".parquet", "unused")))).
		MetaData().KeyValueMetadata().FindValue("cubist.metrics")
	if inArrow != want || *inParquet != want {
		t.Errorf("got %s and %s", inArrow, *inParquet)
	}
}

func TestFoldedStacks(t *testing.T) {
	if got := string(written(t, small(), ".folded")); got != "main 1500000\nmain;a;b 250000\n" {
		t.Errorf("time: got %q", got)
	}
	if got := string(written(t, small(), ".folded", "visits")); got != "main 2\nmain;a 2\nmain;a;b 3\n" {
		t.Errorf("visits: got %q", got)
	}
}

func describePprof(content []byte) (text string) {
	p := must(profile.ParseData(content))
	for _, kind := range p.SampleType {
		text += kind.Type + "/" + kind.Unit + " "
	}
	text += "default " + p.DefaultSampleType
	for _, sample := range p.Sample {
		text += fmt.Sprint(", ", sample.Value)
		for _, location := range sample.Location {
			text += " " + location.Line[0].Function.Name
		}
	}
	return text
}

func TestPprof(t *testing.T) {
	const want = "visits/count time/nanoseconds default time, [2 1500000000] main, [2 0] a main, [3 250000000] b a main"
	if got := describePprof(written(t, small(), ".pb.gz")); got != want {
		t.Errorf("got %s", got)
	}
	e := cubetest.New("main(a)", 1, 1)
	cubetest.AddMetric(e, "", "time", 1e10, -1)
	if got := describePprof(written(t, e, ".pb.gz")); got !=
		"time/microseconds default time, [10000000000000000] main, [-1000000] a main" {
		t.Errorf("a time beyond int64 nanoseconds: got %s", got)
	}
}

func TestWhatAFormatCannotHoldIsRefused(t *testing.T) {
	e := small()
	e.Metrics.List[2].Kind = cube.Maximum
	cubetest.AddMetric(e, "", "huge", slices.Repeat([]float64{math.MaxFloat32}, 8)...)
	for want, request := range map[string][]string{
		"no metric is named": {".csv", "tim"}, "takes all metrics": {".cubex", "time"}, "too large": {".pb.gz"},
		"name only one": {".folded", "time", "visits"}, "do not add up": {".pb.gz", "unused"},
	} {
		format, options := must(export.FormatOf(request[0])), export.Options{Metrics: request[1:]}
		err := export.Write(t.Context(), io.Discard, e, format, options)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", request, err, want)
		}
	}
}

var errFull = errors.New("the disk is full")

type fullDisk struct{ room int }

func (d *fullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, errFull
	}
	return len(p), nil
}

func TestFailuresOfTheOutputAreReported(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range export.Formats {
		size := len(written(t, small(), format.Extension))
		for _, room := range []int{0, size / 2, size - 1} {
			err := export.Write(t.Context(), &fullDisk{room}, small(), format, export.Options{})
			if !errors.Is(err, errFull) {
				t.Errorf("%s with room for %d of %d bytes: got %v", format.Title, room, size, err)
			}
		}
		err := export.Write(cancelled, io.Discard, small(), format, export.Options{})
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s after cancelling: got %v", format.Title, err)
		}
	}
}
