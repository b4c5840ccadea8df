// Package demo holds a small MPI and OpenMP program, plume, and runs of it that cubist measured (see record.sh).
//
// The run "plume" has two faults to find. The smoke fills a few ranks' blocks, for which the others wait, and part of
// the multigrid cycle is serial, which leaves threads idle. "plume-balanced" has the first one fixed.
// "plume-traced" is two steps of the first on fewer ranks, with a trace.
package demo

import (
	"embed"
	"io/fs"

	"cubist/cube"
	"cubist/cube/cubex"
)

// First is the run that a visitor sees first.
const First = "plume"

// Sources holds the program, under the paths that its runs name.
//
//go:embed plume
var Sources embed.FS

//go:embed runs
var files embed.FS

// Runs returns a folder of experiment directories.
func Runs() fs.FS {
	runs, _ := fs.Sub(files, "runs") // the name is valid
	return runs
}

// Open reads the profile of one of the runs.
func Open(run string) (*cube.Experiment, error) {
	content, err := fs.ReadFile(Runs(), run+"/profile.cubex")
	if err != nil {
		return nil, err
	}
	return cubex.Read(run, content)
}
