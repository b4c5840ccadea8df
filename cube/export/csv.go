package export

import (
	"io"
	"strconv"
	"strings"

	"cubist/cube"
	"cubist/cube/text"
)

func writeCSV(j *job) error {
	if _, err := io.WriteString(j.out, strings.Join(columnNames[:], ",")+"\n"); err != nil {
		return err
	}
	metrics, regions, longest := make([]string, len(j.metrics)), make([]string, len(j.e.Regions)), 0
	for i, id := range j.metrics {
		metrics[i] = text.CSV(j.e.Metrics.List[id].Name)
	}
	for id, region := range j.e.Regions {
		regions[id] = text.CSV(region.Name)
		longest = max(longest, len(regions[id]))
	}
	calls, system := &j.e.Calls, &j.e.System
	convert := func(b *batch, lines *[]byte) {
		out := (*lines)[:0]
		var start []byte // what the rows of one call path share
		for i, call := range b.calls {
			if i == 0 || call != b.calls[i-1] {
				start = append(append(start[:0], metrics[b.metric]...), ',')
				start = appendFields(start, calls.PositionOf(call), calls.PositionOf(calls.Parent[call]))
				start = append(append(start, regions[calls.Region[call]]...), ',')
			}
			location := system.Locations[b.locations[i]]
			out = appendFields(append(out, start...), b.locations[i], system.Nodes[location.Group].Rank, location.Rank)
			number := len(out)
			out = append(cube.AppendNumber(out, b.inclusive[i]), ',')
			if b.exclusive[i] == b.inclusive[i] {
				out = append(out, out[number:len(out)-1]...)
			} else {
				out = cube.AppendNumber(out, b.exclusive[i])
			}
			out = append(out, '\n')
		}
		*lines = out
	}
	// C++ names run to kilobytes, and are repeated in every row.
	const batchBytes, otherBytes = 4 << 20, 100
	rowBytes := longest + otherBytes
	return scan(j, max(1, min(batchRows, batchBytes/rowBytes)), rowBytes, convert, func(lines *[]byte) error {
		_, err := j.out.Write(*lines)
		return err
	})
}

func appendFields(line []byte, numbers ...int32) []byte {
	for _, n := range numbers {
		line = append(strconv.AppendInt(line, int64(n), 10), ',')
	}
	return line
}
