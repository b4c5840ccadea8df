package algebra_test

import (
	"fmt"
	"log"

	"cubist/cube/algebra"
	"cubist/cube/cubetest"
)

// Call paths are matched by name, and one that a run lacks counts as zero there.
func ExampleDiff() {
	before, after := cubetest.New("main(solve)", 1, 1), cubetest.New("main(balance solve)", 1, 1)
	cubetest.AddMetric(before, "", "time", 1.0, 9)
	cubetest.AddMetric(after, "", "time", 1.0, 2, 4)
	e, _, err := algebra.Diff(algebra.Input{Name: "after", Experiment: after}, algebra.Input{Name: "before", Experiment: before})
	if err != nil {
		log.Fatal(err)
	}
	change, err := e.ByCall(e.Select(e.Metrics.Whole(0)))
	if err != nil {
		log.Fatal(err)
	}
	for call := range e.Calls.Len() {
		fmt.Println(e.Regions[e.Calls.Region[call]].Name, change.At(e.Calls.Slot(call, true)))
	}
	// Output:
	// main -3
	// balance 2
	// solve -5
}
