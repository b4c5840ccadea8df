package filter

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

// WindowVariable carries a window's text from `cubist run` to the collectors.
const WindowVariable = "CUBIST_WINDOW"

// Never is the end of a window that stays open.
const Never time.Duration = math.MaxInt64

// A Window is a span of time after the start of a process.
type Window struct{ From, To time.Duration }

// ParseWindow reads a span such as "10s-1m". Either end may be left out.
func ParseWindow(span string) (Window, error) {
	from, to, found := strings.Cut(span, "-")
	start, startErr := time.ParseDuration(cmp.Or(from, "0"))
	end, endErr := time.ParseDuration(cmp.Or(to, Never.String()))
	if !found || startErr != nil || endErr != nil {
		return Window{}, fmt.Errorf("the window %q is not a span such as 10s-1m, 10s- or -1m", span)
	}
	if end <= start {
		return Window{}, fmt.Errorf("the window %q does not end after it begins", span)
	}
	return Window{start, end}, nil
}
