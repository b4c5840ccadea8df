//go:build linux && amd64 && cgo

package collect

import (
	"os"
	"regexp"
	"time"
)

// gpuDevice matches the files that a process maps when it uses a GPU. A loaded library would prove nothing, since MPI
// loads those to look for one.
var gpuDevice = regexp.MustCompile(`(?m)/dev/(nvidia(\d+|-uvm)|kfd|dri/renderD\d+)$`)

// lookForGPU looks ever less often, because reading the map holds up a process that changes it.
func (p *process) lookForGPU() {
	const longestPause = time.Minute
	age := p.sinceStart()
	if p.unmeasured != "" || p.Rank > 0 || age < p.nextLook && p.finished == 0 {
		return
	}
	p.nextLook = age + min(age, longestPause)
	if mapped, _ := os.ReadFile(p.procFile("maps")); gpuDevice.Match(mapped) { // one that has gone maps nothing
		p.unmeasured = "a GPU"
	}
}
