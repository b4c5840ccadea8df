package launch

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"

	"cubist/cube/output"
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

// keepFilter copies the filter into the experiment directory. One that fits also goes into the settings, which reach the
// nodes that do not share that.
func (p *plan) keepFilter(s *settings.Settings) error {
	const fitting = 32 << 10
	if p.filter == nil {
		return nil
	}
	if s.Filter = "scorep.filter"; len(p.filter) <= fitting {
		s.FilterText = p.filter
	}
	path := filepath.Join(s.Dir, s.Filter)
	if known, err := os.ReadFile(path); err == nil && bytes.Equal(known, p.filter) { // another rank has been first
		return nil
	}
	return output.ReplaceWith(path, p.filter)
}
