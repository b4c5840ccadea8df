package cubex_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"testing"

	"cubist/arrow"
	"cubist/cube"
)

type storedStatistic struct {
	N                      uint32
	Min, Max, Sum, Squares float64
}

// storedScaling is A · x^(B/C) · log2(x)^D.
type storedScaling struct {
	Terms, Measurements uint32
	A                   float64
	B, C, D             int32
	_                   [820]byte
}

func TestEveryTypeInEveryEncoding(t *testing.T) {
	for _, c := range []struct {
		dtype      string
		row        any // the values on the two locations
		a, b, both float64
	}{
		{"DOUBLE", []float64{1.5, -4}, 1.5, -4, -2.5},
		{"FLOAT", []float64{1.5, 2}, 1.5, 2, 3.5},
		{"NOVEL", []float64{1.5, 2}, 1.5, 2, 3.5},
		{"INTEGER", []int64{-3, 1 << 40}, -3, 1 << 40, 1<<40 - 3},
		{"UINT64", []uint64{math.MaxUint64 - 4, 7}, -5, 7, 2},
		{"INT32", []int32{-3, math.MinInt32}, -3, math.MinInt32, math.MinInt32 - 3},
		{"UINT32", []uint32{1, math.MaxUint32}, 1, math.MaxUint32, 1 << 32},
		{"INT16", []int16{-3, 300}, -3, 300, 297},
		{"UINT16", []uint16{1, math.MaxUint16}, 1, math.MaxUint16, 1 << 16},
		{"INT8", []int8{-128, -1}, -128, -1, -129},
		{"CHAR", []uint8{255, 1}, 255, 1, 256},
		{"MINDOUBLE", []float64{math.MaxFloat64, 2}, cube.Undefined, 2, 2},
		{"MAXDOUBLE", []float64{-3, -2}, -3, -2, -2},
		{"TAU_ATOMIC", []storedStatistic{{1, 6, 6, 6, 36}, {3, 2, 2, 6, 12}}, 6, 2, 3},
		{"RATE", []float64{6, 0, 3, 2}, cube.Undefined, 1.5, 4.5},
		{"COMPLEX", []float64{3, 0, 0, -4}, 3, 4, 5},
		{"NDOUBLES(3)", []float64{1, 2, 3, 4, 5, 6}, 6, 15, 21},
		{"HISTOGRAM(2)", []float64{0, 9, 1, 2, 5, 50, 3, 4}, 3, 7, 10},
		{"SCALE_FUNC", []storedScaling{{Terms: 1, A: 500, B: 1, C: 2, D: 3}, {Terms: 1, A: 250, B: 2, C: 1}},
			503.5, 2000.25, 2000.25},
	} {
		anchor := anchorXML("main(a)", metricXML(7, "m", "EXCLUSIVE", c.dtype))
		for _, order := range []binary.ByteOrder{little, big} {
			row := encoded(order, c.row)
			for form, values := range map[string]string{
				"sparse":            rowMembers("7", sparseIndexOf(order, 1), plainData(row)),
				"dense":             rowMembers("7", denseIndexOf(order), plainData(row)),
				"sparse compressed": rowMembers("7", sparseIndexOf(order, 1), compressedData(order, row)),
				"dense compressed":  rowMembers("7", denseIndexOf(order), compressedData(order, "", row)),
			} {
				_, inclusive, byLocation := numbersOf(t, readFixture(t, tarOf(anchor, values)), "m")
				expectNumbers(t, fmt.Sprint(c.dtype, " ", order, " ", form), append(byLocation, inclusive[0]), c.a, c.b, c.both)
			}
		}
	}
}

func TestEachTypeOfMetricHasItsRowOrder(t *testing.T) {
	anchor := anchorXML("main(a(c(e) d) b(f)) r2(g)", metricXML(0, "exclusive", "EXCLUSIVE", "INT8"),
		metricXML(1, "inclusive", "INCLUSIVE", "INT8"), metricXML(2, "simple", "SIMPLE", "INT8"))
	anchor = edited(anchor, `cnode id="8"`, `cnode  id="1"`, `cnode id="1"`, `cnode id="8"`)
	var members string
	for _, id := range []string{"0", "1", "2"} {
		members += rowMembers(id, denseIndexOf(little), plainData(encoded(little, []uint16{0, 1, 2, 3, 4, 5, 6, 7, 8})))
	}
	e := readFixture(t, tarOf(anchor, members))
	exclusive, _, _ := numbersOf(t, e, "exclusive")
	expectNumbers(t, "exclusive", exclusive, 0, 1, 2, 3, 4, 5, 6, 7, 8)
	_, inclusive, _ := numbersOf(t, e, "inclusive")
	expectNumbers(t, "inclusive", inclusive, 0, 1, 3, 5, 4, 2, 6, 7, 8)
	simple, _, _ := numbersOf(t, e, "simple") // CubeLib reads it as inclusive
	expectNumbers(t, "simple", simple, 0, 8, 2, 3, 4, 5, 6, 7, 1)
}

func TestUnsortedIndexLosesNoRow(t *testing.T) {
	values := rowMembers("0", sparseIndexOf(little, 1, 0), plainData(plainRows[1], plainRows[0]))
	_, inclusive, _ := numbersOf(t, readFixture(t, tarOf(plainAnchor, values)), "time")
	expectNumbers(t, "inclusive", inclusive, 30, 3)
}

func TestExclusiveValuesOfOneLocation(t *testing.T) {
	for _, c := range []struct {
		dtype       string
		main, child any
		a, b        float64
	}{
		// CubeLib adds the child to these three.
		{"RATE", []float64{9, 3, 8, 8}, []float64{1, 1, 4, 6}, 4, 2},
		{"COMPLEX", []float64{4, 5, 1, 1}, []float64{1, 1, 1, 1}, 5, 0},
		{"NDOUBLES(2)", []float64{4, 5, 6, 7}, []float64{1, 2, 3, 3}, 6, 7},
		// And gives 0 and 1.8e19 here.
		{"UINT64", []uint64{10, 10}, []uint64{13, 5000}, -3, -4990},
	} {
		values := rowMembers("0", denseIndexOf(little), plainData(encoded(little, c.main, c.child)))
		e := readFixture(t, tarOf(edited(plainAnchor, "DOUBLE", c.dtype), values))
		s := e.Select(e.Metrics.Whole(0))
		s.Calls = []arrow.Term{e.Calls.Term(0, false)}
		own, err := e.ByLocation(s)
		if err != nil {
			t.Fatal(err)
		}
		expectNumbers(t, c.dtype, own.Numbers(), c.a, c.b)
	}
}

func TestMinimumTimeLeavesOutLocationsThatNeverCame(t *testing.T) {
	anchor := anchorXML("main(a b c)",
		metricXML(0, "visits", "EXCLUSIVE", "UINT64"), metricXML(1, "min_time", "EXCLUSIVE", "MINDOUBLE"))
	e := readFixture(t, tarOf(anchor,
		rowMembers("0", sparseIndexOf(little, 0, 1, 2), plainData(encoded(little, []uint64{1, 1, 1, 0, 1, 1}))),
		rowMembers("1", denseIndexOf(little), plainData(doubles(9, 8, 5, 0, 0, 4, 0, 0)))))
	exclusive, _, byLocation := numbersOf(t, e, "min_time")
	expectNumbers(t, "by call path", exclusive, 8, 5, 0, cube.Undefined)
	expectNumbers(t, "by location", byLocation, 0, 4)
}

func TestMetricsWithoutRowsAreZero(t *testing.T) {
	ghost := edited(metricXML(0, "ghost", "INCLUSIVE", "DOUBLE"), "type=", `viztype="ghost" type=`)
	for name, file := range map[string]string{
		"no members": tarOf(plainAnchor),
		"no data":    tarOf(plainAnchor, tarMember("0.index", sparseIndexOf(little, 0))),
		"no rows":    tarOf(plainAnchor, rowMembers("0", sparseIndexOf(little), "")),
		"no count":   tarOf(plainAnchor, rowMembers("0", sparseIndexOf(little)[:18], compressedData(little))),
		"void":       tarOf(edited(plainAnchor, "</dtype>", "</dtype><val>VOID</val>"), plainValues),
		"a ghost with another metric's id": tarOf(
			edited(plainAnchor, ">time<", ">other<", "</metrics>", edited(ghost, ">ghost<", ">time<")+"</metrics>"), plainValues),
	} {
		_, inclusive, _ := numbersOf(t, readFixture(t, file), "time")
		expectNumbers(t, name, inclusive, 0, 0)
	}
	values := rowMembers("ghost_0", denseIndexOf(little), plainData(plainRows...))
	_, inclusive, _ := numbersOf(t, readFixture(t, tarOf(anchorXML("main(a)", ghost), values)), "ghost")
	expectNumbers(t, "a ghost with rows", inclusive, 30, 3)
}
