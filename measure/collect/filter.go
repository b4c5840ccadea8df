//go:build linux && amd64 && cgo

package collect

import "cubist/cube"

// excluded reports whether the run's filter drops a node's region.
func (p *process) excluded(*node, cube.ID) bool { return false }
