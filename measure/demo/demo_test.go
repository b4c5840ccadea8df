package demo_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/measure/demo"
)

func eachRun(t *testing.T, check func(*testing.T, *cube.Experiment)) {
	t.Helper()
	for _, run := range []string{demo.First, "plume-balanced", "plume-traced"} {
		e, err := demo.Open(run)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(run, func(t *testing.T) { check(t, e) })
	}
}

// It fails when the program has changed since record.sh ran.
func TestRunsPointIntoTheSource(t *testing.T) {
	eachRun(t, func(t *testing.T, e *cube.Experiment) {
		checked := 0
		for _, region := range e.Regions {
			if region.Paradigm != "compiler" {
				continue
			}
			text, err := fs.ReadFile(demo.Sources, strings.TrimPrefix(region.File, "./"))
			if err != nil {
				t.Fatal(err)
			}
			if line := strings.Split(string(text), "\n")[region.Begin-1]; !strings.Contains(line, region.Name+"(") {
				t.Errorf("%s does not start at %s:%d, which is %q", region.Name, region.File, region.Begin, line)
			}
			checked++
		}
		if checked < 20 {
			t.Errorf("only %d functions were measured", checked)
		}
	})
}

func TestRunsNameNoRealHome(t *testing.T) {
	eachRun(t, func(t *testing.T, e *cube.Experiment) {
		if said := fmt.Sprint(e.Attrs, e.Regions); strings.Contains(said, "/home/") || strings.Contains(said, "/root/") {
			t.Error(said)
		}
	})
}
