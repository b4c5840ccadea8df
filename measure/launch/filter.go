package launch

import (
	"cmp"
	"os"

	"cubist/measure/filter"
	"cubist/measure/settings"
)

// prepareFilter checks the options for the filter and the limits on recording, and passes them on.
// An error stops the run before it starts.
func (p *plan) prepareFilter(o Options, _ *settings.Settings) (err error) {
	if o.Only != "" {
		p.set("CUBIST_ONLY=" + o.Only)
	}
	if o.Window != "" {
		if _, err := filter.ParseWindow(o.Window); err != nil {
			return err
		}
		p.set(filter.WindowVariable + "=" + o.Window)
	}
	if path := cmp.Or(o.Filter, os.Getenv("SCOREP_FILTERING_FILE")); path != "" {
		_, p.filter, err = filter.Read(path)
	}
	return err
}
