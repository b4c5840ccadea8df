package cubepl_test

import (
	"fmt"
	"log"

	"cubist/cube"
	"cubist/cube/cubepl"
	"cubist/cube/cubetest"
)

// A post-derived metric takes its formula after summing, which is right for a ratio.
func ExampleDefine() {
	stored := cubetest.New("main", 2, 1)
	cubetest.AddMetric(stored, "", "time", 2.0, 10)
	cubetest.AddMetric[int64](stored, "", "visits", 1, 3)
	e, err := cubepl.Define(stored, cubepl.Definition{
		Name: "per_visit", Type: cube.Postderived, Expression: "metric::time() / metric::visits()",
	})
	if err != nil {
		log.Fatal(err)
	}
	total, err := e.Select(e.Metrics.Whole(e.Metrics.Find("per_visit"))).Total()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(total.At(0))
	// Output: 3
}
