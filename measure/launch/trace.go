package launch

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"

	"cubist/measure/settings"
)

// DefaultTraceLimit is the size at which tracing stops.
const DefaultTraceLimit = "10GB"

// prepareTrace checks the options for tracing, and passes them on.
func (p *plan) prepareTrace(o Options, s *settings.Settings) error {
	if !o.Trace {
		if o.TraceLimit != DefaultTraceLimit {
			return errors.New("--trace-limit needs --trace")
		}
		return nil
	}
	bytes, err := humanize.ParseBytes(o.TraceLimit)
	if s.TraceLimit = int64(bytes); err != nil || s.TraceLimit <= 0 {
		return fmt.Errorf("the trace limit %q is not a size such as 500MB or 2TB", o.TraceLimit)
	}
	p.set("CUBIST_TRACE=1")
	return nil
}
