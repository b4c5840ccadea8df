//go:build linux && amd64 && cgo

package collect

// addCounters adds the process's counters and its peak memory to a sheet.
func (p *process) addCounters(*sheet) {}
