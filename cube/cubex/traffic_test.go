package cubex

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"cubist/cube"
	"cubist/cube/cubetest"
)

func TestTrafficSurvivesAFile(t *testing.T) {
	e := cubetest.New("main", 2, 1)
	cubetest.AddMetric[float64](e, "", "time", 1, 2)
	// Some of these tables fill their last block.
	for e.Traffic = []cube.Flow{{From: 1, Messages: -3, Bytes: 1<<62 + 1}}; len(e.Traffic) < 600; {
		e.Traffic = append(e.Traffic, cube.Flow{To: 1, Messages: 1, Bytes: 10})
		var file bytes.Buffer
		if err := Write(&file, e); err != nil {
			t.Fatal(err)
		}
		if read, err := Read("file", file.Bytes()); err != nil || !slices.Equal(read.Traffic, e.Traffic) {
			t.Fatalf("with %d flows: %v", len(e.Traffic), err)
		}
		if files, _ := members(file.Bytes()); len(files[trafficName])%blockSize == 0 {
			t.Fatalf("with %d flows, CubeLib would lose a member", len(e.Traffic))
		}
	}
}

func TestDamagedTrafficIsNamed(t *testing.T) {
	for _, row := range []string{"0,1,2", "0,1,2,3,4", "-1,0,1,1", "0,2147483648,1,1", "a,b,c,d"} {
		if _, err := parseTraffic([]byte(trafficHeader + row)); err == nil || !strings.Contains(err.Error(), row) {
			t.Errorf("%s: %v", row, err)
		}
	}
}

func FuzzTraffic(f *testing.F) {
	f.Add("0,1,2,3\n1,0,5,9223372036854775807\n")
	f.Fuzz(func(t *testing.T, rows string) {
		flows, _ := parseTraffic([]byte(trafficHeader + rows))
		if again, err := parseTraffic(formatTraffic(flows)); err != nil || !slices.Equal(again, flows) {
			t.Errorf("%v became %v, %v", flows, again, err)
		}
	})
}
