package cubex_test

import (
	"testing"

	"cubist/cube"
)

// clusteredFile has three iterations. Rank 0 has them all in the first cluster, and rank 1 its last in the second.
func clusteredFile(oldNew ...string) string {
	anchor := anchorXML("loop(instance=1(work) instance=2(save work))", metricXML(0, "time", "INCLUSIVE", "DOUBLE"),
		metricXML(1, "visits", "EXCLUSIVE", "UINT64"), metricXML(2, "max_time", "EXCLUSIVE", "MAXDOUBLE"))
	anchor = edited(anchor, "<metrics>", `<attr key="CLUSTERING" value="ON"/><attr key="CLUSTER ROOT CNODE ID" value="0"/>
<attr key="CLUSTER ITERATION COUNT" value="3"/><attr key="CLUSTER MAPPING 0" value="1,1"/>
<attr key="CLUSTER MAPPING 1" value="1,1"/><attr key="CLUSTER MAPPING 2" value="1,3"/><metrics>`)
	return tarOf(edited(anchor, oldNew...),
		rowMembers("0", denseIndexOf(little), plainData(doubles(30, 140, 30, 40, 0, 100, 30, 40, 0, 90, 0, 10))),
		rowMembers("1", sparseIndexOf(little, 2), plainData(encoded(little, []uint64{5, 2}))),
		rowMembers("2", sparseIndexOf(little, 2), plainData(doubles(7, 6))))
}

func regionNames(e *cube.Experiment) (names []string) {
	for _, region := range e.Calls.Region {
		names = append(names, e.Regions[region].Name)
	}
	return names
}

func TestClustersBecomeIterations(t *testing.T) {
	e := readFixture(t, clusteredFile())
	expectEqual(t, "regions", regionNames(e),
		[]string{"loop", "iteration=0", "work", "iteration=1", "work", "iteration=2", "work", "save"})
	_, time, byLocation := numbersOf(t, e, "time")
	expectNumbers(t, "time", time, 170, 30, 30, 30, 30, 110, 20, 90)
	expectNumbers(t, "time by location", byLocation, 30, 140)
	_, visits, _ := numbersOf(t, e, "visits") // CubeLib truncates, and keeps 5 of the 7
	expectNumbers(t, "visits", visits, 7, 3, 3, 3, 3, 1, 1, 0)
	_, longest, _ := numbersOf(t, e, "max_time")
	expectNumbers(t, "max_time", longest, 7, 7, 7, 7, 7, 7, 7, cube.Undefined)
}

func TestClustersStayWithoutAFullMapping(t *testing.T) {
	e := readFixture(t, clusteredFile("MAPPING 1", "MAPPING 9"))
	_, time, _ := numbersOf(t, e, "time")
	expectNumbers(t, "time", time, 170, 70, 70, 100, 90, 10)
}

func taskFile() string {
	anchor := anchorXML("run(TASKS(task(work)) main(task))", metricXML(0, "time", "INCLUSIVE", "DOUBLE"))
	return tarOf(edited(anchor, "TASKS</name>", "TASKS</name><role>artificial</role>"),
		rowMembers("0", denseIndexOf(little), plainData(doubles(13, 0, 10, 0, 12, 0, 10, 0, 9, 0, 10, 0))))
}

func TestTaskTreesAreDetached(t *testing.T) {
	e := readFixture(t, taskFile())
	expectEqual(t, "regions", regionNames(e), []string{"run", "main", "task", "TASKS", "task", "work"})
	expectEqual(t, "positions", e.Calls.Position, []int32{0, 4, 5, 1, 2, 3})
	exclusive, _, byLocation := numbersOf(t, e, "time")
	expectNumbers(t, "exclusive", exclusive, 1, 2, 10, 0, 1, 9)
	expectNumbers(t, "by location", byLocation, 13, 0)
}
