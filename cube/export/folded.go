package export

import (
	"bufio"
	"errors"
	"math"
	"strconv"
	"strings"

	"cubist/cube/text"
)

// writeFolded writes a line such as "main;solve 1500" for each call path. Seconds become microseconds, because most
// readers take only whole numbers.
func writeFolded(j *job) error {
	ids, err := j.stackMetrics()
	if err != nil {
		return err
	}
	if j.named && len(ids) > 1 {
		return errors.New("folded stacks hold one metric; name only one")
	}
	id, scale := j.leading(ids), 1.0
	if inSeconds(j.e.Metrics.List[id]) {
		scale = 1e6
	}
	values, err := j.ownValues(id)
	if err != nil {
		return err
	}
	frames := make([]string, len(j.e.Regions))
	for id, region := range j.e.Regions {
		frames[id] = strings.ReplaceAll(text.Terminal(strings.TrimSpace(region.Name)), ";", ":")
	}
	out := bufio.NewWriterSize(j.out, 1<<16)
	var stack []byte
	ends := []int{0} // of the stack's text above each depth
	for call, value := range values {
		depth := j.e.Calls.Depth[call]
		if stack = stack[:ends[depth]]; depth > 0 {
			stack = append(stack, ';')
		}
		stack = append(stack, frames[j.e.Calls.Region[call]]...)
		ends = append(ends[:depth+1], len(stack))
		if count := math.Round(value * scale); count != 0 {
			stack = append(strconv.AppendFloat(append(stack, ' '), count, 'f', 0, 64), '\n')
			if _, err := out.Write(stack); err != nil {
				return err
			}
		}
	}
	return out.Flush()
}
