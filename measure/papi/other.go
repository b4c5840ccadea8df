//go:build !(linux && amd64 && cgo)

package papi

import "errors"

// Events returns the presets that this machine has, and then the native events of each component.
func Events() ([]Event, error) {
	return nil, errors.New("counters need Linux on x86-64, and a cubist that was built with cgo")
}
