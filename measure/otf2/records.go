package otf2

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// What can be wrong with a file. All that comes before the fault is still read.
var (
	ErrCutOff  = errors.New("the file is cut off")
	ErrDamaged = errors.New("the file is damaged")
)

// The types of definition records.
const (
	defClock          = 5
	defString         = 10
	defAttribute      = 11
	defNode           = 12
	defProcess        = 13
	defLocation       = 14
	defRegion         = 15
	defGroup          = 18
	defCounter        = 19
	defMetric         = 20
	defMetricInstance = 21
	defComm           = 22
	defParameter      = 23
	defWindow         = 24
	defDimension      = 30
	defTopology       = 31
	defCoordinate     = 32
	defContext        = 34
	defInterComm      = 43

	defMappingTable = 5
	defClockOffset  = 6
)

// A space is a kind of definition with numbers of its own. Mapping tables name the first ones by these values.
type space uint8

const (
	stringSpace space = iota
	attributeSpace
	locationSpace
	regionSpace
	groupSpace
	metricSpace
	commSpace
	parameterSpace
	windowSpace
	_
	contextSpace
	mappedSpaces
	nodeSpace
	processSpace
	counterSpace
	dimensionSpace
	topologySpace
	coordinateSpace // Its records have the numbers of their topologies.
	spaces
)

// A numbering lists the numbers that a file uses for one space, in ascending order. A number's index is its ID.
type numbering []uint64

func (n numbering) id(number uint64) int32 {
	if number < uint64(len(n)) && n[number] == number {
		return int32(number)
	}
	if at, found := slices.BinarySearch(n, number); found {
		return int32(at)
	}
	return None
}

const maxDefinitionBytes = 2 << 30

func readDefinitionFile(path string) ([]byte, error) {
	file, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file", path)
	case info.Size() > maxDefinitionBytes:
		return nil, fmt.Errorf("%s has more than 2 GiB of definitions", path)
	}
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// eachRecord visits the records of a definition file, and says why it stopped before the end.
func eachRecord(data []byte, chunkSize int64, visit func(kind uint8, c *cursor)) error {
	var record cursor
	for start := 0; start < len(data); start += int(chunkSize) {
		c := cursor{data: data[start:min(start+int(chunkSize), len(data))]}
		c.chunkHeader()
		for at := c.at; ; at = c.at {
			kind := c.u8()
			if kind != endOfChunk && kind != endOfFile {
				record = c.payload()
			}
			switch {
			case c.short && !c.bad && start+len(c.data) == len(data):
				return fmt.Errorf("%w at byte %d", ErrCutOff, start+at)
			case c.short || c.bad:
				return fmt.Errorf("%w at byte %d", ErrDamaged, start+at)
			case kind == endOfFile:
				return nil
			}
			if kind == endOfChunk {
				break
			}
			if visit(kind, &record); record.bad {
				return fmt.Errorf("%w at byte %d", ErrDamaged, start+at)
			}
		}
	}
	return fmt.Errorf("%w at byte %d", ErrCutOff, len(data))
}
