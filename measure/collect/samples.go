//go:build linux && amd64 && cgo

package collect

import (
	"cubist/cube"
	"cubist/cube/pieces"
)

// sampleCall is callOf for a node of samples.
func (p *process) sampleCall(_ *node, parent cube.ID) pieces.Call {
	return pieces.Call{Parent: parent, Region: cube.None}
}

// spreadSamples moves exclusive time, by node and in ticks, from timed nodes to the samples below them.
func (p *process) spreadSamples(_ []float64, _ float64) {}
