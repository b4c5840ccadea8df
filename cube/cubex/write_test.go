package cubex_test

import (
	"archive/tar"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/cubex"
	"cubist/cube/synth/sample"
)

// A measuredBuffer remembers the size that it was told to expect.
type measuredBuffer struct {
	bytes.Buffer
	expected int64
}

func (b *measuredBuffer) Expect(bytes int64) { b.expected = bytes }

// writtenAndRead also holds the file to what other readers demand.
func writtenAndRead(t *testing.T, e *cube.Experiment) *cube.Experiment {
	t.Helper()
	var file measuredBuffer
	if err := cubex.Write(&file, e); err != nil {
		t.Fatal(err)
	}
	if file.expected != int64(file.Len()) {
		t.Errorf("announced %d bytes, and wrote %d", file.expected, file.Len())
	}
	archive := tar.NewReader(bytes.NewReader(file.Bytes()))
	for {
		header, err := archive.Next()
		if err != nil {
			t.Fatalf("before the anchor: %v", err)
		}
		if header.Name == "anchor.xml" {
			break
		}
		if header.Size%512 == 0 {
			t.Errorf("%s fills its last block, so CubeLib would lose the next member", header.Name)
		}
	}
	if err := xml.NewDecoder(archive).Decode(new(struct{})); err != nil {
		t.Errorf("the anchor is no XML: %v", err)
	}
	read, err := cubex.Read("written", file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	return read
}

// definitionsOf spells out everything in an experiment but its values.
func definitionsOf(e *cube.Experiment) map[string]string {
	all := map[string]string{"file": fmt.Sprint(e.Attrs, e.Mirrors, e.Topologies, e.Calls.Tasks, e.System.Order)}
	for id, m := range e.Metrics.List {
		all[fmt.Sprint("metric ", id)] = fmt.Sprint(e.Metrics.Parent[id], []string{m.Name, m.Title, m.Unit, m.URL},
			m.Description, m.Attrs, m.Type, m.Kind.Name, m.Ghost, m.Void, strings.Fields(fmt.Sprint(m.Formula)))
	}
	for id, region := range e.Regions {
		region.Paradigm, region.Role = cmp.Or(region.Paradigm, "unknown"), cmp.Or(region.Role, "unknown")
		all[fmt.Sprint("region ", id)] = fmt.Sprint(region)
	}
	for id, parent := range e.Calls.Parent {
		all[fmt.Sprint("call ", id)] = fmt.Sprint(parent, e.Calls.Region[id], e.Calls.Sites[cube.ID(id)])
	}
	for id, node := range e.System.Nodes {
		all[fmt.Sprint("node ", id)] = fmt.Sprint(e.System.Parent[id], node)
	}
	for id, l := range e.System.Locations {
		attrs := e.System.LocationAttrs[cube.ID(id)]
		all[fmt.Sprint("location ", id)] = fmt.Sprint(l.Group, l.Rank, e.System.Labels[l.Label], attrs)
	}
	return all
}

func TestWriteThenReadGivesTheSameExperiment(t *testing.T) {
	sample.Check(t, func(t *testing.T, random sample.Source) {
		e := random.Experiment()
		read := writtenAndRead(t, e)
		sample.Equal(t, definitionsOf(read), definitionsOf(e))
		sample.Equal(t, sample.Cells(t, read), sample.Cells(t, e))
	})
}

func TestWriteThenReadGivesTheSameCorpusProfile(t *testing.T) {
	for _, path := range cubetest.Profiles(t) {
		t.Run(filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)), func(t *testing.T) {
			e, err := cubex.Open(path)
			if err != nil {
				t.Fatal(err)
			}
			defer e.Close()
			read := writtenAndRead(t, e)
			sample.Equal(t, definitionsOf(read), definitionsOf(e))
			if strings.TrimSpace(read.Spec) != strings.TrimSpace(e.Spec) {
				t.Error("the remapping specification changed")
			}
			for id, m := range e.Metrics.List {
				if !m.Type.Derived() {
					sample.Equal(t, marginsOf(t, read, cube.ID(id)), marginsOf(t, e, cube.ID(id)))
				}
			}
		})
	}
}

// marginsOf returns a metric's value for each call path and for each location, which is less than every cell.
func marginsOf(t *testing.T, e *cube.Experiment, metric cube.ID) map[string]string {
	t.Helper()
	selection := e.Select(e.Metrics.Whole(metric))
	byCall, callErr := e.ByCall(selection)
	byLocation, locationErr := e.ByLocation(selection)
	if err := errors.Join(callErr, locationErr); err != nil {
		t.Fatal(err)
	}
	name := e.Metrics.List[metric].Name
	return map[string]string{
		name + " by call": fmt.Sprint(byCall.Numbers()), name + " by location": fmt.Sprint(byLocation.Numbers()),
	}
}

func TestWriteKeepsAwkwardDefinitions(t *testing.T) {
	const awkward = `operator<<(T&, "é") 'x' ]]> &amp;`
	attrs := cube.Attrs{{Key: awkward, Value: awkward}}
	e := cubetest.New("main(f f)", 2, 2)
	derived := cubetest.AddMetric(e, "", "ratio", make([]float64, 12)...)
	cubetest.AddMetric(e, "", "time", make([]float64, 12)...).Ghost = true
	derived.Type, derived.Title, derived.Attrs = cube.PrederivedInclusive, awkward, attrs
	derived.Formula = cube.Formula{
		Expression: `{ if (1 < 2 and "a" eq "</b>") { return 1; }; return 0; }`, Init: "{ global(x); }",
		Plus: "max(arg1, arg2)", Minus: "arg1", Aggr: "arg2", KeepExpression: true,
	}
	e.Attrs, e.Mirrors, e.Spec = attrs, []string{"https://example.org/?a&b"}, strings.Repeat(" ", 512)
	e.Regions[1].Name, e.Regions[1].File, e.Regions[1].Attrs = awkward, awkward, attrs
	e.Calls.Sites[2] = &cube.CallSite{File: awkward, Line: 7, Attrs: attrs, Parameters: []cube.Parameter{
		{Key: "n", Value: "1234567.125", Numeric: true}, {Key: awkward, Value: awkward},
	}}
	e.System.Nodes[3].Class, e.System.Labels[1].Type = "accelerator", "accelerator stream"
	e.System.LocationAttrs = map[cube.ID]cube.Attrs{1: attrs}
	e.Topologies = []cube.Topology{{
		Name: awkward, Dimensions: []cube.Dimension{{Name: "x", Size: 2, Periodic: true}, {Size: 3}},
		Locations: []cube.ID{3, 0}, Coordinates: []int32{0, 2, 1, 1},
	}}
	sample.Equal(t, definitionsOf(writtenAndRead(t, e)), definitionsOf(e))
}

func TestWritePutsGhostsLast(t *testing.T) {
	e := cubetest.New("main", 1, 1)
	cubetest.AddMetric(e, "", "hidden", 1.0).Ghost = true
	cubetest.AddMetric(e, "", "time", 3.0)
	cubetest.AddMetric(e, "time", "mpi", 2.0)
	var file bytes.Buffer
	if err := cubex.Write(&file, e); err != nil {
		t.Fatal(err)
	}
	want := regexp.MustCompile(`(?s)ghost_2\.data.*<uniq_name>time<.*<uniq_name>mpi<.*</metric>\s*</metric>.*<uniq_name>hidden<`)
	if !want.Match(file.Bytes()) {
		t.Errorf("the file does not match %s", want)
	}
}

func TestWriteReplacesWhatXMLCannotHold(t *testing.T) {
	e := cubetest.New("main", 1, 1)
	cubetest.AddMetric(e, "", "time", 1.0)
	e.Regions[0].Name = "a\x01b\xffc"
	if got := writtenAndRead(t, e).Regions[0].Name; got != "a\ufffdb\ufffdc" {
		t.Errorf("got %q", got)
	}
}

func TestWriteReportsAFailingWriter(t *testing.T) {
	reader, writer := io.Pipe()
	full := errors.New("no space left")
	go func() {
		_, _ = io.CopyN(io.Discard, reader, 530) // into the first rows
		reader.CloseWithError(full)
	}()
	e := cubetest.New("main(f)", 2, 1)
	cubetest.AddMetric(e, "", "time", 1.0, 2, 3, 4)
	if err := cubex.Write(writer, e); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
