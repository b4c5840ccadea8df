package cube_test

import (
	"fmt"
	"log"

	"cubist/arrow"
	"cubist/cube"
	"cubist/cube/cubetest"
	"cubist/cube/load"
	"cubist/cube/remap"
)

// Any profile opens as an experiment, and remapping breaks its time down.
func Example() {
	stored, err := load.Open("../measure/demo/runs/plume")
	if err != nil {
		log.Fatal(err)
	}
	defer stored.Close()
	e, err := remap.Apply(stored)
	if err != nil {
		log.Panic(err)
	}
	total := func(metric string) float64 {
		series, err := e.Select(e.Metrics.Whole(e.Metrics.Find(metric))).Total()
		if err != nil {
			log.Panic(err)
		}
		return series.At(0)
	}
	fmt.Println("MPI takes a part of the time:", 0 < total("mpi") && total("mpi") < total("time"))
	// Output: MPI takes a part of the time: true
}

// twoRanks has main, which calls solve and save.
func twoRanks() (*cube.Experiment, cube.Selection) {
	e := cubetest.New("main(solve save)", 2, 1)
	cubetest.AddMetric(e, "", "time", 1.0, 1, 6, 10, 2, 0)
	return e, e.Select(e.Metrics.Whole(e.Metrics.Find("time")))
}

func ExampleExperiment_ByCall() {
	e, time := twoRanks()
	series, err := e.ByCall(time)
	if err != nil {
		log.Fatal(err)
	}
	for call := range e.Calls.Len() {
		inclusive, own := series.At(e.Calls.Slot(call, true)), series.At(e.Calls.Slot(call, false))
		fmt.Println(e.Regions[e.Calls.Region[call]].Name, inclusive, own)
	}
	// Output:
	// main 20 2
	// solve 16 16
	// save 2 2
}

func ExampleExperiment_ByLocation() {
	e, time := twoRanks()
	const solve = 1 // call paths are numbered depth first
	time.Calls = []arrow.Term{e.Calls.Term(solve, true)}
	series, err := e.ByLocation(time)
	if err != nil {
		log.Fatal(err)
	}
	for location, seconds := range series.Numbers() {
		fmt.Println(e.System.LocationName(cube.ID(location)), seconds)
	}
	// Output:
	// rank 0 6
	// rank 1 10
}
