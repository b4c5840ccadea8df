package cubex_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/cubex"
)

// These helpers put files together byte by byte, so that the reader's tests do not rest on the writer.

var little, big = binary.LittleEndian, binary.BigEndian

// anchorXML describes a call tree such as "main(a b)" on two single-threaded ranks.
func anchorXML(calls string, metrics ...string) string {
	e := cubetest.New(calls, 1, 1)
	var program strings.Builder
	for id, region := range e.Regions {
		fmt.Fprintf(&program, "<region id=\"%d\"><name>%s</name></region>\n", id, region.Name)
	}
	for call := range e.Calls.Len() {
		fmt.Fprintf(&program, "<cnode id=\"%d\" calleeId=\"%d\">\n", call, e.Calls.Region[call])
		for open := call; open != cube.None && e.Calls.End[open] == call+1; open = e.Calls.Parent[open] {
			program.WriteString("</cnode>\n")
		}
	}
	return `<?xml version="1.0" encoding="UTF-8"?>
<cube version="4.4">
<metrics>` + strings.Join(metrics, "\n") + `</metrics>
<program>` + program.String() + `</program>
<system><systemtreenode Id="0"><name>host</name><class>node</class>
<locationgroup Id="0"><name>first</name><rank>0</rank><type>process</type>
<location Id="0"><name>thread</name><rank>0</rank><type>thread</type></location></locationgroup>
<locationgroup Id="1"><name>second</name><rank>1</rank><type>process</type>
<location Id="1"><name>thread</name><rank>0</rank><type>thread</type></location></locationgroup>
</systemtreenode></system>
</cube>`
}

func metricXML(id int, name, stored, dtype string) string {
	return fmt.Sprintf(`<metric id="%d" type="%s"><uniq_name>%s</uniq_name><dtype>%s</dtype></metric>`,
		id, stored, name, dtype)
}

// edited replaces the first occurrence of each old text by the new one that follows it.
func edited(text string, oldNew ...string) string {
	for pair := range slices.Chunk(oldNew, 2) {
		if !strings.Contains(text, pair[0]) {
			panic("the fixture has no " + pair[0])
		}
		text = strings.Replace(text, pair[0], pair[1], 1)
	}
	return text
}

func encoded(order binary.ByteOrder, values ...any) string {
	var out bytes.Buffer
	for _, v := range values {
		if err := binary.Write(&out, order, v); err != nil {
			panic(err)
		}
	}
	return out.String()
}

func denseIndexOf(order binary.ByteOrder) string {
	return "CUBEX.INDEX" + encoded(order, uint32(1), uint16(0), uint8(3))
}

func sparseIndexOf(order binary.ByteOrder, rows ...uint32) string {
	return "CUBEX.INDEX" + encoded(order, uint32(1), uint16(0), uint8(1), uint32(len(rows)), rows)
}

func plainData(rows ...string) string { return "CUBEX.DATA" + strings.Join(rows, "") }

// compressedData stores the streams backwards, as CubeW may. An empty row gets an entry of zeros.
func compressedData(order binary.ByteOrder, rows ...string) string {
	entries, streams := make([][3]uint64, len(rows)), ""
	for i, row := range slices.Backward(rows) {
		if row != "" {
			stream := deflated(row, zlib.NewWriter)
			entries[i] = [3]uint64{uint64(i * len(row)), uint64(len(streams)), uint64(len(stream))}
			streams += stream
		}
	}
	return "ZCUBEX.DATA" + encoded(order, uint64(len(rows)), entries) + streams
}

func deflated[W io.WriteCloser](text string, newWriter func(io.Writer) W) string {
	var out strings.Builder
	w := newWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func gzipped(text string) string { return deflated(text, gzip.NewWriter) }

func doubles(values ...float64) string { return encoded(little, values) }

// tarHeader leaves the checksum blank, which is as wrong as that of CubeW 4.8.
func tarHeader(name string, kind byte, size int) string {
	header := make([]byte, 512)
	copy(header, name)
	copy(header[124:], fmt.Sprintf("%011o", size)[:11])
	header[156] = kind
	copy(header[257:], "ustar")
	return string(header)
}

func zeroBytes(n int) string { return strings.Repeat("\x00", n) }

func tarMember(name, content string) string {
	return tarHeader(name, '0', len(content)) + content + zeroBytes(-len(content)&511)
}

// tarOf joins members, an anchor and the end mark.
func tarOf(anchor string, members ...string) string {
	return strings.Join(members, "") + tarMember("anchor.xml", anchor) + zeroBytes(1024)
}

func rowMembers(id, index, data string) string {
	return tarMember(id+".index", index) + tarMember(id+".data", data)
}

// The plain fixture has the inclusive times 10 and 20 in main, and 1 and 2 in a.
var (
	plainAnchor = anchorXML("main(a)", metricXML(0, "time", "INCLUSIVE", "DOUBLE"))
	plainRows   = []string{doubles(10, 20), doubles(1, 2)}
	plainValues = rowMembers("0", sparseIndexOf(little, 0, 1), plainData(plainRows...))
)

func readFixture(t *testing.T, file string) *cube.Experiment {
	t.Helper()
	e, err := cubex.Read("test.cubex", []byte(file))
	if err != nil {
		t.Fatal(err)
	}
	return e
}

// numbersOf returns a metric's exclusive and inclusive values by call path, and its totals by location.
func numbersOf(t *testing.T, e *cube.Experiment, metric string) (exclusive, inclusive, byLocation []float64) {
	t.Helper()
	s := e.Select(e.Metrics.Whole(e.Metrics.Find(metric)))
	calls, err := e.ByCall(s)
	if err != nil {
		t.Fatal(err)
	}
	locations, err := e.ByLocation(s)
	if err != nil {
		t.Fatal(err)
	}
	return calls.Numbers()[:e.Calls.Len()], calls.Numbers()[e.Calls.Len():], locations.Numbers()
}

func expectNumbers(t *testing.T, what string, got []float64, want ...float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// queryEverything asks every stored metric each kind of question.
func queryEverything(e *cube.Experiment) error {
	for id, m := range e.Metrics.List {
		if m.Values == nil {
			continue
		}
		s := e.Select(e.Metrics.Whole(cube.ID(id)))
		byCall, err := e.ByCall(s)
		if err != nil {
			return err
		}
		byLocation, err := e.ByLocation(s)
		if err != nil {
			return err
		}
		e.Flat(cube.Scope{}).Of(byCall).Numbers()
		byLocation.Map(len(e.System.Nodes), e.System.PerNode).Describe(0)
	}
	return nil
}
