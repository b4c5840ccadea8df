package launch

import (
	"cubist/measure/relay"
	"cubist/measure/settings"
)

// prepareServer checks the options for the server that the run streams to, and passes them on.
// An error stops the run before it starts.
func (p *plan) prepareServer(o Options, s *settings.Settings) error {
	if o.Server == "" {
		return nil
	}
	origin, token, err := relay.Reach(o.Server, relay.UploadTokenSource)
	if err != nil {
		return err
	}
	s.Server = origin
	p.set(relay.TokenVariable + "=" + token)
	return nil
}
