package waits

import (
	"io"
	"path/filepath"
	"testing"

	"cubist/cube/cubetest"
	"cubist/cube/cubex"
	"cubist/cube/output"
	"cubist/measure/otf2/otf2test"
)

func TestTheProfilesCountersAreMergedIntoAWholeTrace(t *testing.T) {
	for _, partial := range []string{"false", "true"} {
		b := otf2test.New(1)
		b.Properties = map[string]string{"CUBIST::PARTIAL": partial}
		b.Rank(0).Enter("main", 0).Call("solve", 1, 9).Leave(10)
		trace, profile := b.Open(t), cubetest.New("main(solve(throttled))", 1, 1)
		cubetest.AddMetric(profile, "", "time", 7.0, 7, 7)
		cubetest.AddMetric(profile, "", "PAPI_FP_OPS", int64(1), 20, 300)
		path := filepath.Join(filepath.Dir(trace.Anchor), "profile.cubex")
		if err := output.Replace(path, func(w io.Writer) error { return cubex.Write(w, profile) }); err != nil {
			t.Fatal(err)
		}
		report, _ := analyze(t, trace, Options{})
		report.MergeProfile(trace)
		found := resultsOf(t, report)
		if found.want(t, results{{"time", "main", 0}: 2, {"time", "main/solve", 0}: 8}); partial == "true" {
			found.want(t, results{{metric: "PAPI_FP_OPS"}: 0})
			wantRemarks(t, report, "The trace is partial", "the profile's counters")
		} else {
			found.want(t, results{{"PAPI_FP_OPS", "main", 0}: 1, {"PAPI_FP_OPS", "main/solve", 0}: 320})
		}
	}
}
