package waits

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/text"
)

// isWait holds for the metrics of waiting that are no part of another.
func (m metric) isWait() bool {
	return definitions[m].delay != noMetric || m == finalizeWait || m == earlyScan || m >= criticalWait && m <= conditionWait
}

func (r *Report) total(m metric) (float64, error) {
	id := r.Metrics.Find(definitions[m].name)
	if id == cube.None {
		return 0, nil
	}
	sum, err := r.Select(r.Metrics.Whole(id)).Total()
	if err != nil {
		return 0, err
	}
	return sum.Numbers()[0], nil
}

// Summary returns a few lines on the size of the trace and its largest waits.
func (r *Report) Summary() (lines []string, err error) {
	var totals [inactive]float64
	var found []metric
	lost := 0.0
	for m := noMetric + 1; m < inactive; m++ {
		if m == time || m == criticalPath || m.isWait() {
			if totals[m], err = r.total(m); err != nil {
				return nil, err
			}
		}
		if m.isWait() && totals[m] > 0 {
			found, lost = append(found, m), lost+totals[m]
		}
	}
	slices.SortStableFunc(found, func(a, b metric) int { return cmp.Compare(totals[b], totals[a]) })
	row := func(title string, value float64) {
		line := fmt.Sprintf("%-38s %9s %7s", title, text.Readable(value, seconds), text.Percent(100*value/max(totals[time], 1e-300)))
		lines = append(lines, strings.TrimRight(line, " "))
	}
	lines = []string{fmt.Sprintf("%s on %s. The critical path takes %s.", text.Count(int(r.Events), "event", "events"),
		text.Count(len(r.System.Locations), "location", "locations"), text.Readable(totals[criticalPath], seconds)), ""}
	row("Time", totals[time])
	row("  Waiting", lost)
	const shown = 6
	for _, m := range found[:min(len(found), shown)] {
		row("    "+definitions[m].title, totals[m])
	}
	return lines, nil
}
