package e2e

import (
	"strings"
	"testing"
)

func TestRunMeasuresAnyProgram(t *testing.T) {
	l := newLab(t)
	o := l.must(measured("sleep", "0.2")...)
	p := l.profile("out")
	p.wantExactly("visits", map[string]float64{"sleep": 1})
	if seconds := p.byLocation("time", "")[0]; seconds < 0.2 || !strings.Contains(o.stderr, "cubist serve out") {
		t.Errorf("it took %v s, and printed %q", seconds, o.stderr)
	}
}
