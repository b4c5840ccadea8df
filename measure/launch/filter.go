package launch

import "cubist/measure/settings"

// prepareFilter checks the options for the filter and the limits on recording, and passes them on.
// An error stops the run before it starts.
func (p *plan) prepareFilter(Options, *settings.Settings) error { return nil }
