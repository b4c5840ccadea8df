//go:build !(linux && amd64 && cgo)

package collect

import "errors"

// Run fails, since the probe has no collector on this platform.
func Run() error { return errors.ErrUnsupported }
