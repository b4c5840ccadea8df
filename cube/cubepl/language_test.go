package cubepl_test

import (
	"errors"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubepl"
)

func wantValues(t *testing.T, cases map[string]float64) {
	t.Helper()
	for expression, value := range cases {
		e, m := fromFile(cube.Postderived, cube.Formula{Expression: expression})
		if got := total(t, e, "x"); !same(got, value) || m.Problem != "" {
			t.Errorf("%s = %v, want %v. %s", expression, got, value, m.Problem)
		}
	}
}

func TestArithmetic(t *testing.T) {
	wantValues(t, map[string]float64{
		"1 + 2 * 3": 7, "(1 + 2) * 3": 9, "10 - 4 - 3": 3, "2^3^2": 64, "-2^2": -4, "8/-2/2": -8, "2^-1*4": 0.0625,
		"|1 - 4| + |2|": 5, ".5 + 1.": 1.5, "1 // one\n + 1": 2, "0.1 + 0.2 - 0.3": 0,
		"min(2, 3) + max(2, 3)": 5, "sgn(-3)": -1, "sgn(0)": 0, "pos(-3) + pos(2)": 2, "neg(-3) + neg(2)": -3,
		"floor(-1.5)": -2, "ceil(1.2)": 2, "abs (-2)": 2, "sqrt(16)": 4, "sqrt(-1)": 0, "log(-1)": 0, "log(exp(2))": 2,
		"sin(0) + cos(0) + tan(0) + asin(0) + acos(1) + atan(0)": 1, "floor(random(1))": 0,
		"1/0": dash, "0/0": dash, "log(0)": dash, "10^400": dash, "10^300 * 10^300": dash, "1/0 + 1": dash, "0 * (1/0)": 0,
	})
}

func TestConditions(t *testing.T) {
	cases := map[string]float64{}
	for condition, holds := range map[string]float64{
		"1 < 2": 1, "2 <= 2": 1, "2 > 2": 0, "1 >= 2": 0, "1 == 1": 1, "1 != 1": 0, "(1 + 1) * 2 == 4": 1,
		"true or false and false": 0, "true xor true": 0, "false xor true": 1, "not (1 < 2)": 0, "(true) and (1 < 2)": 1,
		`"a" eq "a"`: 1, `"a" eq "A"`: 0, `"a" seq "A"`: 1, `"a" == "b"`: 1, "1 eq 1": 0, `${unset} eq ""`: 1,
		`lowercase("Ab") eq "ab"`: 1, `uppercase("Ab") eq "AB"`: 1,
		`"MPI_Send" =~ /^MPI_(Send|Recv)$/`: 1, `"mpi_send" =~ /Send/`: 0, `"a/b" =~ /\/b/`: 1, `"a" =~ /(/`: 0,
		`"abab" =~ /^(ab)\1$/`: 1, `"MPI_Test" =~ /MPI_(?!Test)/`: 0, `cube::metric::get::m("uom") eq "sec"`: 1,
	} {
		cases["{ if ("+condition+") { ${x} = 1; }; return ${x}; }"] = holds
	}
	wantValues(t, cases)
}

func TestStatementsAndVariables(t *testing.T) {
	wantValues(t, map[string]float64{
		"{ while (${i} < 5) { ${i} = ${i} + 1; ${sum} = ${sum} + ${i}; }; return ${sum}; }":          15,
		"{ if (false) { ${x} = 1; } elseif (true) { ${x} = 2; } else { ${x} = 3; }; return ${x}; }":  2,
		"{ if (false) { ${x} = 1; } elseif (false) { ${x} = 2; } else { ${x} = 3; }; return ${x}; }": 3,
		`{ ${x} = 0.5; if (${x} eq "0.5") { ${y} = 1; }; return ${y}; }`:                             1,

		"{ ${a}[2.9] = 7; return ${a}[2] + ${a}[1] + ${a}[99]; }": 7,
		"{ ${a} = 4; return ${a}[0]; }":                           4,
		"{ ${a}[3] = 1; return sizeof(a); }":                      4,
		"{ ${a} = 1; return defined(a) + 2 * defined(b); }":       1,
		`{ ${a} = "12x"; return ${a} + "5"; }`:                    12,
		"1 + { return { ${a} = 2; return ${a}; } * 3; }":          7,
	})
}

func TestBuiltInVariables(t *testing.T) {
	wantValues(t, map[string]float64{
		"${cube::#callpaths}": 3, "${cube::#regions}": 3, "${cube::#locations}": 2, "${cube::#metrics}": 3,
		"${cube::#root::callpaths}": 1, "${cube::#locationgroups}": 2, "${cube::#stns}": 2, "${cube::#rootstns}": 1,
		"${cube::callpath::parent::id}[0]": -1, "${cube::callpath::parent::id}[2]": 0, "${cube::callpath::#children}[0]": 2,
		"${cube::callpath::calleeid}[2]": 2, "${cube::callpath::calleeid}[3]": 0, "sizeof(cube::region::name)": 3,
		"${cube::locationgroup::rank}[1]": 1, "${cube::location::parent::id}[1]": 1, "${cube::stn::#locationgroups}[1]": 2,
		"${calculation::metric::id}": 2, "${calculation::sysres::#elements}": 2, "${cube::region::mangled_name}": 0,
	})
}

func TestFaultsHaveAPosition(t *testing.T) {
	for _, c := range []struct{ before, after, message string }{
		{"", "", "empty"},
		{"1 +", "", "the text ends here"},
		{"(1 + 2", "", `expected ")"`},
		{"1 ", "2", "expected an operator"},
		{"1 ", "< 2", "a condition is not a number"},
		{"{ if (", "1) { }; return 0; }", "expected a condition"},
		{"{ ${a} = 1 ", "return 0; }", `expected ";"`},
		{"{ if (true) { ", "return 1; }; return 0; }", "return can only come last"},
		{"", "1e6", "no exponent form"},
		{"", "1.2.3", "not a number"},
		{"2 * ", "m / visits", "metric::m()"},
		{"1 +\n\"é\" + ", "metric::vists()", `did you mean "visits"?`},
		{"metric::m(", "x)", "expected i, e"},
		{"", "${cube::#callpath}", `did you mean "cube::#callpaths"?`},
		{"{ ", "${cube::#regions} = 1; return 0; }", "cannot be changed"},
		{"", `"open`, "no closing quote"},
		{`{ if ("a" =~ `, "/(/) { }; return 0; }", "the pattern is wrong"},
		{"", "arg1", "aggregation"},
		{"1 + ", "metric::x()", "defined by itself"},
		{"", `env("HOME")`, "cannot read the environment"},
		{"{ ", `cube::metric::set::m("value", "VOID"); return 0; }`, "only a remapping specification"},
	} {
		_, err := cubepl.Define(example(), cubepl.Definition{Name: "x", Expression: c.before + c.after})
		fault, ok := errors.AsType[*cubepl.Error](err)
		lines := strings.Split(c.before, "\n")
		if !ok || !strings.Contains(fault.Message, c.message) || fault.Offset != len(c.before) ||
			fault.Line != len(lines) || fault.Column != len([]rune(lines[len(lines)-1]))+1 {
			t.Errorf("%s‸%s: got %v, want %q there", c.before, c.after, err, c.message)
		}
	}
}

func TestNamesMustBeNewAndUsable(t *testing.T) {
	for _, name := range []string{"", "two words", "visits"} {
		_, err := cubepl.Define(example(), cubepl.Definition{Name: name, Expression: "1"})
		if fault, ok := errors.AsType[*cubepl.Error](err); !ok || fault.Part != cubepl.PartName {
			t.Errorf("the name %q gives %v", name, err)
		}
	}
}

func TestPresetsAndCompletionsCanBeUsed(t *testing.T) {
	e := example()
	e.Metrics.List[0].Name = "time"
	presets := cubepl.Presets(e)
	if len(presets) != 1 || presets[0].Name != "time_per_visit" {
		t.Fatalf("got the presets %v", presets)
	}
	defined, err := cubepl.Define(e, presets...)
	if err != nil {
		t.Fatal(err)
	}
	if got := total(t, defined, "time_per_visit"); got != 15.0/16 || len(cubepl.Presets(defined)) != 0 {
		t.Errorf("the time per visit is %v, and %v are still offered", got, cubepl.Presets(defined))
	}
	whole := 0
	for _, completion := range cubepl.Completions(defined) {
		if strings.HasSuffix(completion.Text, "}") || strings.HasSuffix(completion.Text, "()") {
			total(t, define(t, defined, cube.Postderived, completion.Text), "x")
			whole++
		}
	}
	if whole < 50 {
		t.Errorf("only %d completions are whole expressions", whole)
	}
}
