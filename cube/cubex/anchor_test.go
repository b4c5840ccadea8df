package cubex_test

import (
	"reflect"
	"strings"
	"testing"

	"cubist/cube"
)

func expectEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestTextThatIsNotXML(t *testing.T) {
	for written, want := range map[string]string{
		"f&lt;T&gt;(&amp;lt;&apos;&quot;)": `f<T>(&lt;'")`,
		"a && b -> c":                      "a && b -> c",
		"gr\xf6\xdfe":                      "größe",
		"größe\x01":                        "größe\x01",
		"two\r\n\nlines  apart":            "two lines  apart",
		"<![CDATA[a</b>&amp;]]>!":          "a</b>&amp;!",
		"&#34;&#x41;":                      `"A`,
	} {
		e := readFixture(t, tarOf(edited(plainAnchor, ">main<", ">"+written+"<")))
		expectEqual(t, written, e.Regions[0].Name, want)
	}
}

func TestMetricDefinitions(t *testing.T) {
	e := readFixture(t, tarOf(edited(plainAnchor, "</metric>", `<uom>sec</uom>
<metric id="5" type="PREDERIVED_INCLUSIVE" convertible="false"><uniq_name>low</uniq_name><disp_name>Low</disp_name>
<cubepl rowwise=false>{ if (1 < 2) {
return 1; }; }</cubepl><cubeplinit>{ return 0; }</cubeplinit>
<cubeplaggr cubeplaggrtype=plus>max(arg1,arg2)</cubeplaggr><cubeplaggr cubeplaggrtype="minus">arg1</cubeplaggr>
</metric></metric><!-- <metric> -->`)))
	low := e.Metrics.List[1]
	expectEqual(t, "parents", e.Metrics.Parent, []cube.ID{cube.None, 0})
	expectEqual(t, "titles", []string{e.Metrics.List[0].Title, low.Title}, []string{"time", "Low"})
	expectEqual(t, "formula", low.Formula, cube.Formula{
		Expression: "{ if (1 < 2) {\nreturn 1; }; }", Init: "{ return 0; }", Plus: "max(arg1,arg2)", Minus: "arg1",
		KeepExpression: true,
	})
}

func TestCallSitesAndParameters(t *testing.T) {
	e := readFixture(t, tarOf(edited(plainAnchor, `region id="1"`, `region id="1" mod="a.c" begin="3" end="4294967295"`,
		`calleeId="1">`, `line="9" mod="main.c" calleeId="1"><parameter partype="numeric" parkey="n" parvalue="1234567"/>`)))
	expectEqual(t, "region", e.Regions[1], cube.Region{
		Name: "a", MangledName: "a", Paradigm: "unknown", Role: "unknown", File: "a.c", Begin: 3, End: -1,
	})
	expectEqual(t, "sites", e.Calls.Sites, map[cube.ID]*cube.CallSite{
		1: {File: "main.c", Line: 9, Parameters: []cube.Parameter{{Key: "n", Value: "1234567", Numeric: true}}},
	})
}

func TestLocationIDsAreColumns(t *testing.T) {
	e := readFixture(t, tarOf(edited(plainAnchor, `location Id="1"`, `location id="0"`, `location Id="0"`, `location Id="1"`)))
	expectEqual(t, "order", e.System.Order, []cube.ID{1, 0})
	expectEqual(t, "first column", e.System.LocationName(0), "second")
}

func TestLocationsThatDifferFromTheLastProcess(t *testing.T) {
	const second = `<location Id="1"><name>thread</name><rank>0</rank><type>thread</type>`
	e := readFixture(t, tarOf(edited(plainAnchor, second, second+`<attr key="core" value="3"/></location>
<location Id="2"><name>stream</name><rank>5</rank><type>accelerator stream</type>`)))
	expectEqual(t, "locations", e.System.Locations, []cube.Location{{Group: 1}, {Group: 2}, {Group: 2, Label: 1, Rank: 5}})
	expectEqual(t, "label", e.System.Labels[1], cube.LocationLabel{Name: "stream", Type: "accelerator stream"})
	expectEqual(t, "attributes", e.System.LocationAttrs, map[cube.ID]cube.Attrs{1: {{Key: "core", Value: "3"}}})
}

func withTopology(coordinates string) string {
	return edited(plainAnchor, "</system>", `<topologies><cart name="grid" ndims="2">
<dim name="x" size="2" periodic="true"/><dim size="3" periodic="false"/>`+coordinates+"</cart></topologies></system>")
}

func TestTopologiesPlaceLocationsAndNodes(t *testing.T) {
	e := readFixture(t, tarOf(withTopology(
		`<coord lgId="1"> 0  2 </coord><coord locId="0">1 0</coord><coord stnId="0">1 1</coord>`)))
	expectEqual(t, "topologies", e.Topologies, []cube.Topology{{
		Name: "grid", Dimensions: []cube.Dimension{{Name: "x", Size: 2, Periodic: true}, {Size: 3}},
		Locations: []cube.ID{1, 0, 0, 1}, Coordinates: []int32{0, 2, 1, 0, 1, 1, 1, 1},
	}})
}

func TestDeepTreesNeedNoRecursion(t *testing.T) {
	const depth = 50_000
	e := readFixture(t, tarOf(anchorXML(strings.Repeat("f(", depth), metricXML(0, "time", "INCLUSIVE", "DOUBLE"))))
	expectEqual(t, "depth", e.Calls.Depth[depth-1], depth-1)
}

// withSeverity makes a CUBE3 file, whose two call paths have their ids swapped.
func withSeverity(dtype, rows string) string {
	return edited(plainAnchor, `"4.4"`, `"3.0"`, ` type="INCLUSIVE"`, "", "DOUBLE", dtype,
		`cnode id="1"`, `cnode  id="0"`, `cnode id="0"`, `cnode id="1"`,
		"</cube>", `<severity><matrix metricId="0">`+rows+"</matrix></severity></cube>")
}

func TestCUBE3Rows(t *testing.T) {
	for _, c := range []struct {
		dtype, rows string
		kind        *cube.Kind
		main, a     float64
	}{
		{"FLOAT", "<row cnodeId=\"0\">\n1.5\n-2e1\n</row><row cnodeId=\"1\">4</row>", cube.Float, 4, -18.5},
		{"INTEGER", `<row cnodeId="1">1.2e+15 3</row>`, cube.Int, 1.2e15 + 3, 0},
		{"INTEGER", `<row cnodeId="1">1.5 3</row>`, cube.Float, 4.5, 0},
		{"MAXDOUBLE", `<row cnodeId="1">0 -3</row>`, cube.Maximum, 0, cube.Undefined},
	} {
		file := withSeverity(c.dtype, c.rows)
		for _, file := range []string{file, gzipped(file)} {
			e := readFixture(t, file)
			exclusive, _, _ := numbersOf(t, e, "time")
			expectNumbers(t, c.rows, exclusive, c.main, c.a)
			expectEqual(t, c.rows, e.Metrics.List[0].Kind.Name, c.kind.Name)
		}
	}
}
