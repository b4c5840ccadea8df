package filter

import (
	"path"
	"strings"
	"testing"
	"time"

	"cubist/cube"
)

func TestRules(t *testing.T) {
	f, err := Parse(strings.Join([]string{
		"SCOREP_FILE_NAMES_BEGIN EXCLUDE */vendor/* INCLUDE */kept.c SCOREP_FILE_NAMES_END",
		"SCOREP_REGION_NAMES_BEGIN  EXCLUDE *  INCLUDE main solve_*# INCLUDE commented",
		`	INCLUDE MANGLED _ZN4grid* plain DEMANGLED void\ f() a\#b`,
		"SCOREP_REGION_NAMES_END SCOREP_REGION_NAMES_BEGIN EXCLUDE solve_tiny",
	}, "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		region cube.Region
		want   bool
	}{
		{cube.Region{Name: "main", File: "/a/main.c"}, false},
		{cube.Region{Name: "main", File: "/a/vendor/b/main.c"}, true},
		{cube.Region{Name: "main", File: "/a/vendor/kept.c"}, false},
		{cube.Region{Name: "solve_all"}, false},
		{cube.Region{Name: "solve_tiny"}, true},
		{cube.Region{Name: "commented"}, true},
		{cube.Region{Name: "grid::f()", MangledName: "_ZN4grid1fEv"}, false},
		{cube.Region{Name: "plain"}, false},
		{cube.Region{Name: "plain", MangledName: "plain_"}, true},
		{cube.Region{Name: "void f()", MangledName: "_Z1fv"}, false},
		{cube.Region{Name: "a#b"}, false},
		{cube.Region{Name: "MPI_Send", Paradigm: "mpi"}, false},
	} {
		if got := f.Excludes(&c.region); got != c.want {
			t.Errorf("%+v is excluded: %v", c.region, got)
		}
	}
}

func TestErrorsNameTheirLine(t *testing.T) {
	for _, text := range []string{
		"\nEXCLUDE a",
		"SCOREP_REGION_NAMES_BEGIN\na",
		"SCOREP_REGION_NAMES_BEGIN\nMANGLED a",
		"SCOREP_REGION_NAMES_BEGIN\nexclude a",
		"SCOREP_REGION_NAMES_BEGIN\nEXCLUDE a\\\nb",
		"SCOREP_REGION_NAMES_BEGIN\nSCOREP_FILE_NAMES_BEGIN",
		"SCOREP_REGION_NAMES_BEGIN\nSCOREP_FILE_NAMES_END",
		"SCOREP_FILE_NAMES_BEGIN\nEXCLUDE MANGLED a",
		"SCOREP_FILE_NAMES_BEGIN EXCLUDE a SCOREP_FILE_NAMES_END\nSCOREP_FILE_NAMES_BEGIN b",
	} {
		if _, err := Parse(text); err == nil || !strings.HasPrefix(err.Error(), "line 2: ") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func TestMatch(t *testing.T) {
	for _, c := range [][3]string{ // a pattern, a name that it matches, and one that it does not
		{"a*c", "a/b/c", "a/b/cd"}, {"*ab*ab", "aabaab", "aab"}, {"a?", "a/", "a"}, {`\*`, "*", "a"},
		{`\?`, "?", "a"}, {"[a-c]", "b", "-"}, {"[!a-c]", "d", "a"}, {"[]a]", "]", "["}, {"[a-]", "-", "b"},
		{"[[:digit:]x]", "7", ":"}, {"operator[]", "operator[]", "operator"}, {`[\]]`, "]", `\`},
	} {
		if !match(c[0], c[1]) || match(c[0], c[2]) {
			t.Errorf("%q matches %q: %v, and %q: %v", c[0], c[1], match(c[0], c[1]), c[2], match(c[0], c[2]))
		}
	}
}

func FuzzMatch(f *testing.F) {
	f.Add("*a?[b-d]*", "xxaac")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		got := match(pattern, name)
		// Go's matcher differs on slashes, on characters of several bytes, and in the details of sets.
		differs := func(r rune) bool { return r > '~' || r == '/' || r == '[' }
		want, err := path.Match(pattern, name)
		if err == nil && got != want && !strings.ContainsFunc(pattern+name, differs) {
			t.Errorf("%q matches %q: %v", pattern, name, got)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"EXCLUDE", "f(char*) [clone] #1", "a\nb\\", "SCOREP_REGION_NAMES_BEGIN INCLUDE a"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		region, other := &cube.Region{Name: text}, &cube.Region{Name: text + "x"}
		if parsed, err := Parse(text); (parsed == nil) == (err == nil) {
			t.Errorf("got %v and %v", parsed, err)
		}
		written, err := Parse(Excluding([]*cube.Region{region}))
		if err != nil || written.Excludes(region) != (text != "") || written.Excludes(other) {
			t.Errorf("a filter of %q is %+v, %v", text, written, err)
		}
	})
}

func FuzzParseWindow(f *testing.F) {
	f.Add("10s-1m")
	f.Fuzz(func(t *testing.T, span string) {
		if w, err := ParseWindow(span); err == nil && (w.From < 0 || w.To <= w.From) {
			t.Errorf("%q gives %v", span, w)
		}
	})
}

func TestParseWindow(t *testing.T) {
	for span, want := range map[string]Window{
		"10s-1m": {10 * time.Second, time.Minute}, "1.5s-": {1500 * time.Millisecond, Never}, "-1m": {0, time.Minute},
		"": {}, "10s": {}, "10-20": {}, "1s-1s": {}, "1s--2s": {},
	} {
		if got, err := ParseWindow(span); got != want || (err != nil) != (want == Window{}) {
			t.Errorf("%q gives %v, %v", span, got, err)
		}
	}
}
