package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/load"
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

// open returns a profile with the metrics that the flags ask for. The caller closes it.
func (d *derivation) open(path string) (*cube.Experiment, error) {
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
	if e, err = cubepl.Define(e, d.defined...); err != nil {
		return nil, errors.Join(err, stored.Close())
	}
	return e, nil
}
