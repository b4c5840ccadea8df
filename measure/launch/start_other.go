//go:build !(linux && amd64 && cgo)

package launch

import "errors"

func supported() error {
	return errors.New("measuring needs Linux on x86-64, and a cubist that was built with cgo")
}

func checkFileLimit() error { return nil }

func (p *plan) replace() error   { return supported() }
func (p *plan) supervise() error { return supported() }
