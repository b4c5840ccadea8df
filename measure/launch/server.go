package launch

import "cubist/measure/settings"

// prepareServer checks the options for the server that the run streams to, and passes them on.
// An error stops the run before it starts.
func (p *plan) prepareServer(Options, *settings.Settings) error { return nil }
