package cubex

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"cubist/cube"
)

// CUBE has no place for messages between ranks, so they are a member of their own, which other readers pass over.
const (
	trafficName   = "traffic.csv"
	trafficHeader = "from,to,messages,bytes\n"
)

func formatTraffic(flows []cube.Flow) []byte {
	table := []byte(trafficHeader)
	for _, f := range flows {
		table = fmt.Appendf(table, "%d,%d,%d,%d\n", f.From, f.To, f.Messages, f.Bytes)
	}
	return table
}

// parseTraffic takes a member with another header for some other tool's.
func parseTraffic(table []byte) (flows []cube.Flow, err error) {
	rows, ours := bytes.CutPrefix(table, []byte(trafficHeader))
	if !ours {
		return nil, nil
	}
	for row := range strings.FieldsSeq(string(rows)) {
		var numbers [4]int64
		fields := strings.SplitN(row, ",", len(numbers))
		for i, bits := range [...]int{32, 32, 64, 64} { // a difference has negative counts
			if len(fields) == len(numbers) {
				numbers[i], err = strconv.ParseInt(fields[i], 10, bits)
			}
			if err != nil || len(fields) < len(numbers) || min(numbers[0], numbers[1]) < 0 {
				return nil, fmt.Errorf("%s: %.80q is not two ranks and two counts", trafficName, row)
			}
		}
		flows = append(flows, cube.Flow{
			From: int32(numbers[0]), To: int32(numbers[1]), Messages: numbers[2], Bytes: numbers[3],
		})
	}
	return flows, nil
}
