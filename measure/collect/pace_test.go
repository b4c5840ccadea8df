//go:build linux && amd64 && cgo

package collect

import (
	"testing"
	"time"
)

func TestOnlyLastingSlownessDelaysCheckpoints(t *testing.T) {
	var p pace
	for i, save := range []struct{ took, pause time.Duration }{
		{3 * time.Second, saveEvery}, {time.Second, saveEvery}, {time.Millisecond, saveEvery},
		{time.Second, saveEvery}, {2 * time.Second, saveEvery}, {time.Second, 20 * time.Second}, {0, saveEvery},
	} {
		if got := p.after(save.took); got != save.pause {
			t.Errorf("after save %d the pause is %v, want %v", i, got, save.pause)
		}
	}
}
