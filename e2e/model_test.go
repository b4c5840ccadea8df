package e2e

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/cubex"
	"cubist/cube/pieces"
)

// madeUpRun writes an experiment directory. Each rank spends the same seconds in main, solve and halo, but rank 0 twice
// as many in halo.
func madeUpRun(t *testing.T, dir string, ranks int, seconds [3]float64, attrs ...cube.Attr) string {
	t.Helper()
	e := cubetest.New("main(solve halo)", ranks, 1)
	var cells []float64
	for _, own := range seconds {
		cells = append(cells, slices.Repeat([]float64{own}, ranks)...)
	}
	cells[2*ranks] *= 2
	cubetest.AddMetric(e, "", "time", cells...)
	e.Attrs = attrs
	var profile strings.Builder
	for _, err := range []error{cubex.Write(&profile, e), os.MkdirAll(dir, 0o700)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "profile.cubex"), []byte(profile.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

type fitted struct {
	Callpath []string           `json:"callpath"`
	Formula  string             `json:"formula"`
	Predict  map[string]float64 `json:"predict"`
}

func model(t *testing.T, args ...string) []fitted {
	t.Helper()
	var document struct {
		Models []fitted `json:"models"`
	}
	if err := json.Unmarshal([]byte(mustRun(t, append([]string{"model", "--format", "json"}, args...)...)), &document); err != nil {
		t.Fatal(err)
	}
	return document.Models
}

func TestModelRanksWhatWillDominate(t *testing.T) {
	var runs []string
	for p, folder := 2, t.TempDir(); p <= 32; p *= 2 {
		seconds := [3]float64{1, 1000 / float64(p), 0.01 * float64(p)}
		runs = append(runs, madeUpRun(t, filepath.Join(folder, fmt.Sprint("job", p)), p, seconds))
	}
	if got := model(t, runs...)[0]; got.Formula != "1000 * p^-1" || math.Abs(got.Predict["p=32"]-31.25) > 1e-6 {
		t.Errorf("the largest run is led by %+v", got)
	}
	for over, want := range map[string]float64{"mean": 10.01, "max": 20} {
		got := model(t, append(runs, "--over", over, "--at", "p=1e3")...)[0]
		if !slices.Equal(got.Callpath, []string{"main", "halo"}) || math.Abs(got.Predict["p=1e3"]-want) > 1e-6 {
			t.Errorf("the %s of a large run is led by %+v", over, got)
		}
	}
	if _, stderr, status := run(t, "model", runs[0], runs[1]); status != 1 || !strings.Contains(stderr, "too few") {
		t.Errorf("two runs give status %d and %q", status, stderr)
	}
}

func TestCheckTellsARegressionFromNoise(t *testing.T) {
	made := func(ranks int, solve, halo float64) string {
		return madeUpRun(t, t.TempDir(), ranks, [3]float64{1, solve, halo})
	}
	base, slower := made(2, 7, 1), made(2, 8, 1)
	filtered := made(2, 7, 1)
	if err := os.WriteFile(filepath.Join(filtered, "scorep.filter"), []byte("# other"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{base, base}, 0, "### No regression"},
		{[]string{base, slower}, 1, "| `main › solve` | 7.00 s | 8.00 s | +1.00 s (+14.3%) |"},
		{[]string{base, slower, "--max-slowdown", "10"}, 0, "(+10.0%), which is within the limit of 10%"},
		{[]string{slower, base}, 0, "| Less time per process |"},
		{[]string{made(2, 6, 1), base, made(2, 7.5, 1), slower}, 0, "within the baselines' noise"},
		{[]string{made(2, 6.9, 1), base, made(2, 7.1, 1), slower}, 1, "the mean of 3 runs"},
		{[]string{base, made(4, 7, 1)}, 0, "The ranks or threads differ"},
		{[]string{base, filtered}, 0, "The filters of"},
	} {
		if stdout, _, status := run(t, append([]string{"check"}, c.args...)...); status != c.status || !strings.Contains(stdout, c.want) {
			t.Errorf("want status %d and %q, got %d and\n%s", c.status, c.want, status, stdout)
		}
	}
}

func TestACrashedRunNeverPassesForAFastOne(t *testing.T) {
	whole := []string{madeUpRun(t, t.TempDir(), 2, [3]float64{1, 7, 1}), madeUpRun(t, t.TempDir(), 4, [3]float64{1, 7, 1})}
	crashed := madeUpRun(t, t.TempDir(), 8, [3]float64{1, 1, 1}, cube.Attr{Key: pieces.IncompleteKey, Value: "rank 1 crashed"})
	for _, command := range [][]string{{"check"}, {"model"}, {"mean", "-o", filepath.Join(t.TempDir(), "mean.cubex")}} {
		args := slices.Concat(command, whole, []string{crashed})
		if stdout, stderr, status := run(t, args...); status != 1 || stdout != "" || !strings.Contains(stderr, "rank 1 crashed") {
			t.Errorf("%s gives status %d and %q", command[0], status, stderr)
		}
		mustRun(t, append(args, "--allow-incomplete")...)
	}
}
