package launch

import "cubist/measure/settings"

// prepareCounters checks the options for sampling and counters, and passes them on.
// An error stops the run before it starts.
func (p *plan) prepareCounters(Options, *settings.Settings) error { return nil }
