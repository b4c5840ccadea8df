package cubepl

import (
	"time"

	"cubist/cube"
)

// A profile is untrusted, so what its expressions can cost is bounded. The bounds grow with the experiment, because
// honest loops run over its trees.
const (
	maxSourceBytes = 1 << 20
	maxNesting     = 500

	// maxReferences bounds the references of a metric, counting those of the metrics that it refers to.
	maxReferences = 2000
	// maxNested bounds the metrics and formulas that expressions define.
	maxNested = 1000

	// minSteps is what an expression may still take after others have used up the steps of initSteps.
	minSteps = 10_000

	// maxScratch bounds the numbers that the columns of one run take. Beyond it, values are computed one by one.
	maxScratch = 8 << 20
	// maxMatchTime bounds one match of a pattern that needs backtracking.
	maxMatchTime = 200 * time.Millisecond
)

func items(e *cube.Experiment) int {
	return int(e.Calls.Len()) + len(e.Regions) + len(e.System.Locations)
}

// initSteps is what loops may take while metrics are set up. A step is one node of a loop, in one round.
func initSteps(e *cube.Experiment) int { return 40_000_000 + 2000*items(e) }

// stepsPerValue is what loops may take for each value of a query that computes so many.
func stepsPerValue(values int) int { return min(max(400_000_000/max(values, 1), 500), 20_000_000) }

// maxElements bounds the elements of all variables together.
func maxElements(e *cube.Experiment) int { return 2_000_000 + 32*items(e) }
