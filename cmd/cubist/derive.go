package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/load"
	"cubist/cube/remap"
	"cubist/cube/text"
)

// A derivation is what a command computes from a profile before it uses it.
type derivation struct {
	remap   bool
	defined []cubepl.Definition
}

// deriveFlags adds --remap and --define to a command.
func deriveFlags(cmd *cobra.Command, d *derivation) {
	cmd.Flags().BoolVar(&d.remap, "remap", false, "build the metric hierarchy that the browser shows")
	defineFlag(cmd, d)
}

func defineFlag(cmd *cobra.Command, d *derivation) {
	cmd.Flags().Func("define", "add a CubePL metric, as `NAME=EXPRESSION`; NAME:exclusive or NAME:inclusive "+
		"computes it for each call path and location; may be repeated", d.define)
}

var derivedTypes = map[string]cube.MetricType{
	"": cube.Postderived, "exclusive": cube.PrederivedExclusive, "inclusive": cube.PrederivedInclusive,
}

func (d *derivation) define(flag string) error {
	head, expression, ok := strings.Cut(flag, "=")
	name, suffix, _ := strings.Cut(strings.TrimSpace(head), ":")
	if !ok || derivedTypes[suffix] == "" {
		return errors.New("write NAME=EXPRESSION, NAME:exclusive=EXPRESSION or NAME:inclusive=EXPRESSION")
	}
	d.defined = append(d.defined, cubepl.Definition{Name: name, Type: derivedTypes[suffix], Expression: expression})
	return nil
}

// open returns a profile with the metrics that the flags ask for. The caller closes it, and will look up the
// named ones.
func (d *derivation) open(path string, named ...string) (*cube.Experiment, error) {
	stored, err := load.Open(path)
	if err != nil {
		return nil, err
	}
	e := stored
	if d.remap {
		if e, err = remapBy(stored, path, ""); err != nil {
			return nil, errors.Join(err, stored.Close())
		}
	}
	if e, err = d.extend(e, named); err != nil {
		if !d.remap && d.remappingHelps(stored, named) {
			err = errors.Join(err, errors.New("that metric comes from remapping; add --remap"))
		}
		return nil, errors.Join(err, stored.Close())
	}
	warnOfProblems(e)
	return e, nil
}

// extend adds the defined metrics, and checks that the named ones are there.
func (d *derivation) extend(e *cube.Experiment, named []string) (*cube.Experiment, error) {
	e, err := cubepl.Define(e, d.defined...)
	if err == nil {
		_, err = e.Metrics.Choose(named)
	}
	return e, err
}

func (d *derivation) remappingHelps(stored *cube.Experiment, named []string) bool {
	e, err := remap.Apply(stored)
	if err == nil {
		_, err = d.extend(e, named)
	}
	return err == nil
}

// warnOfProblems says why some of a profile's own formulas will give no values.
func warnOfProblems(e *cube.Experiment) {
	const most = 3 // one fault can fail a whole hierarchy
	count := 0
	for _, m := range e.Metrics.List {
		if m.Problem == "" {
			continue
		}
		if count++; count <= most {
			fmt.Fprintln(os.Stderr, text.Terminal(fmt.Sprintf("cubist: metric %.80q has no values: %s", m.Name, m.Problem)))
		}
	}
	if count > most {
		fmt.Fprintf(os.Stderr, "cubist: and so on, for %d metrics in all\n", count)
	}
}
