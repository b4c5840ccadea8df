package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"cubist/cube"
	"cubist/cube/cubex"
	"cubist/cube/output"
	"cubist/cube/synth"
)

// huge has 10.5 GB, of which each metric alone is more than a server with 2 GB can hold.
var huge = synth.Shape{Name: "huge", Calls: 10_000, Ranks: 4096, Threads: 8}

func shapePath(dir string, shape synth.Shape) string { return filepath.Join(dir, shape.Name+".cubex") }

// generate writes a profile of each shape into a folder.
func generate(dir string, shapes []synth.Shape) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	spec := scorePSpec()
	for _, shape := range shapes {
		if err := writeShape(shapePath(dir, shape), shape, spec); err != nil {
			return err
		}
		fmt.Fprintln(os.Stderr, "wrote", shapePath(dir, shape))
	}
	return nil
}

func writeShape(path string, shape synth.Shape, spec string) error {
	e := shape.Experiment()
	e.Spec = spec
	return writeProfile(path, e)
}

func writeProfile(path string, e *cube.Experiment) error {
	file, err := output.Create(path, true)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := cubex.Write(file, e); err != nil {
		return err
	}
	return file.Commit()
}

// scorePSpec returns the remapping specification that Score-P 9 embeds, if the corpus is present.
func scorePSpec() string {
	corpus := cmp.Or(os.Getenv("CUBIST_CORPUS"), filepath.Join("..", "shared", "corpus"))
	e, err := cubex.Open(filepath.Join(corpus, "profiles", "scorep9.cubex"))
	if err != nil {
		fmt.Fprintf(os.Stderr, "the shapes get no remapping.spec, since the corpus is absent: %v\n", err)
		return ""
	}
	defer e.Close()
	return e.Spec
}
