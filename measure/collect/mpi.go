//go:build linux && amd64 && cgo

package collect

// readMPI brings the process's topologies and traffic up to date.
func (p *process) readMPI() {}
