package text

import (
	"math"
	"testing"
)

func TestReadable(t *testing.T) {
	for _, c := range []struct {
		v          float64
		unit, want string
	}{
		{0, "sec", "0 s"},
		{1.2345, "sec", "1.23 s"},
		{-0.012345, "sec", "-12.3 ms"},
		{0.9996, "sec", "1.00 s"},
		{0.00099996, "sec", "1.00 ms"},
		{9.996, "sec", "10.0 s"},
		{2.5e-10, "sec", "0.25 ns"},
		{1e-15, "sec", "1.00e-06 ns"},
		{12345.6, "sec", "12,346 s"},
		{99999.6, "sec", "100 ks"},
		{7, "occ", "7"},
		{7.5, "occ", "7.50"},
		{99999, "#", "99,999"},
		{999.6e3, "", "1.00 M"},
		{1e30, "occ", "1.00e+12 E"},
		{999, "bytes", "999 B"},
		{1000, "Bytes", "1.00 kB"},
		{2.5e9, "flop", "2.50 G flop"},
		{12.5, "%", "12.5%"},
		{math.NaN(), "sec", Dash},
		{math.Inf(-1), "", Dash},
	} {
		if got := Readable(c.v, c.unit).String(); got != c.want {
			t.Errorf("%v %s reads %q, want %q", c.v, c.unit, got, c.want)
		}
	}
}

func TestPercent(t *testing.T) {
	for v, want := range map[float64]string{
		0: "0%", 0.001: "<0.01%", -0.001: ">-0.01%", 0.256: "0.26%", 12.34: "12.3%", 99.96: "100%", 1234: "1,234%",
		math.Inf(1): Dash,
	} {
		if got := Percent(v).String(); got != want {
			t.Errorf("%v reads %q, want %q", v, got, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for _, c := range []struct{ name, terminal, csv string }{
		{"größe<T>", "größe<T>", "größe<T>"},
		{"a\x1b[2J\n", `a\u001b[2J\u000a`, `a\u001b[2J\u000a`},
		{"\u009b\u202e", `\u009b\u202e`, `\u009b\u202e`},
		{"raw\x9b", "raw\ufffd", "raw\ufffd"},
		{`f("a", b)`, `f("a", b)`, `"f(""a"", b)"`},
		{"=1+1", "=1+1", "'=1+1"},
		{" @SUM(a;b)", " @SUM(a;b)", `"' @SUM(a;b)"`},
		{"\t=1", `\u0009=1`, `\u0009=1`},
	} {
		if Terminal(c.name) != c.terminal || CSV(c.name) != c.csv {
			t.Errorf("%q reads %q, and %q in CSV", c.name, Terminal(c.name), CSV(c.name))
		}
	}
}

func TestCountsAreGrouped(t *testing.T) {
	for got, want := range map[string]string{
		Count(1, "rank", "ranks"):    "1 rank",
		Count(4096, "rank", "ranks"): "4,096 ranks",
		Grouped("-123456.7891"):      "-123,456.7891",
		Grouped("1e-07"):             "1e-07",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
