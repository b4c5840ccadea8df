package redact

import (
	"fmt"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
)

func TestHomeDirectoriesBecomeATilde(t *testing.T) {
	for text, want := range map[string]string{
		"/home/u1/src/a.c":                      "~/src/a.c",
		"/home/u1":                              "~",
		"/Users/u1/a.c":                         "~/a.c",
		`C:\Users\u1\a.c`:                       `~\a.c`,
		"/p/home/jusers/u1/juwels/a.c":          "~/juwels/a.c",
		"/global/homes/u/u1/a.c":                "~/a.c",
		"/home1/01234/u1/a.c":                   "~/a.c",
		"/dss/dsshome1/0A/u1/a.c":               "~/a.c",
		"/g/g20/u1/a.c":                         "/g/g20/u1/a.c",
		"/u/u1/a.c":                             "~/a.c",
		"/home/u1/home/a.c":                     "~/home/a.c",
		"solve [{/home/u1/a.c} {1,1}]":          "solve [{~/a.c} {1,1}]",
		"cc -I/home/u1/include -o /home/u2/app": "cc -I~/include -o ~/app",
		"PATH=/home/u1/bin:/home/u1/sbin":       "PATH=~/bin:~/sbin",
		"file:///home/u1/doc/":                  "file:~/doc/",
		"https://docs.example/users/guide":      "https://docs.example/users/guide",
		"/usr/include/user/a.h":                 "/usr/include/user/a.h",
		"operator/(a, b)":                       "operator/(a, b)",
		"src/home/a.c":                          "src/home/a.c",
	} {
		if got := (Reveal{}).Text(text); got != want {
			t.Errorf("%s became %s, not %s", text, got, want)
		}
		if got := (Reveal{Homes: true}).Text(text); got != text {
			t.Errorf("%s became %s although homes are revealed", text, got)
		}
	}
}

func TestAnExperimentIsRedactedEverywhereAndItselfUntouched(t *testing.T) {
	const path = "/home/u4711/a.c"
	attrs := cube.Attrs{{Key: "Command Line", Value: "app secret"}, {Key: "username", Value: "u4711"}, {Key: "CWD", Value: path}}
	e := cubetest.New("main(solve)", 1, 1)
	cubetest.AddMetric(e, "", "work", 1.0, 2)
	e.Attrs, e.Mirrors, e.Spec, e.System.LocationAttrs = attrs, []string{path}, path, map[cube.ID]cube.Attrs{0: attrs}
	e.Regions[0] = cube.Region{Name: "f@" + path, MangledName: path, File: path, URL: path, Description: path, Attrs: attrs}
	e.Calls.Sites[1] = &cube.CallSite{File: path, Attrs: attrs, Parameters: []cube.Parameter{{Key: "file", Value: path}}}
	e.System.Nodes[0].Description, e.System.Nodes[0].Attrs = path, attrs
	e.Metrics.List[0].URL, e.Metrics.List[0].Attrs = path, attrs
	all := func(e *cube.Experiment) string {
		return fmt.Sprint(e.Attrs, e.Mirrors, e.Spec, e.Regions, *e.Calls.Sites[1], e.System, e.Metrics.List[0].URL, e.Metrics.List[0].Attrs)
	}
	before, redacted := all(e), Reveal{}.Experiment(e)
	if got := all(redacted); strings.Contains(got, "u4711") || strings.Contains(got, "secret") {
		t.Error(got)
	}
	if total, err := redacted.Select(redacted.Metrics.Whole(0)).Total(); err != nil || total.At(0) != 3 {
		t.Errorf("the total is %v, %v", total, err)
	}
	if all(e) != before || all(Everything.Experiment(e)) != before {
		t.Error("something that was to stay has changed")
	}
}
