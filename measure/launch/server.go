package launch

import (
	"cmp"
	"fmt"
	"os"

	"cubist/measure/relay"
	"cubist/measure/settings"
)

// prepareServer checks the options for the server that the run streams to, and passes them on.
// An error stops the run before it starts.
func (p *plan) prepareServer(o Options, s *settings.Settings) error {
	if o.Server == "" {
		return nil
	}
	origin, token, err := relay.ParseServer(o.Server)
	if err != nil {
		return fmt.Errorf("--server: %w", err)
	}
	if token = cmp.Or(token, os.Getenv(relay.TokenVariable)); token == "" {
		return fmt.Errorf("--server: set %s to a token from “cubist token” or the server’s People page", relay.TokenVariable)
	}
	s.Server = origin
	p.set(relay.TokenVariable + "=" + token)
	return nil
}
