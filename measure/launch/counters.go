package launch

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"cubist/measure/settings"
)

// prepareCounters passes on the options for sampling and counters. The probe judges the counters, since only a compute
// node knows which it has.
func (p *plan) prepareCounters(o Options, _ *settings.Settings) error {
	if o.Sample {
		p.set(fmt.Sprint("CUBIST_SAMPLE=", settings.SamplePeriod.Nanoseconds()))
	}
	events := eventNames(o.PAPI, ",")
	if o.PAPI == "" {
		events = eventNames(os.Getenv("SCOREP_METRIC_PAPI"), cmp.Or(os.Getenv("SCOREP_METRIC_PAPI_SEP"), ","))
	}
	if events != nil {
		p.set("CUBIST_PAPI=" + strings.Join(events, ","))
	}
	return nil
}

// eventNames splits a list at any of some characters, and keeps each name once.
func eventNames(list, separators string) (names []string) {
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		if name = strings.TrimSpace(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
