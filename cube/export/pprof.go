package export

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/klauspost/compress/gzip"

	"cubist/cube"
)

// The profile is encoded here because pprof's own package holds every stack in memory, which for a deep recursion is
// quadratic in the number of call paths.

// Field numbers of pprof's profile.proto.
const (
	profileSampleType, profileSample, profileMapping, profileLocation = 1, 2, 3, 4
	profileFunction, profileString, profileDefaultSampleType          = 5, 6, 14

	valueTypeName, valueTypeUnit                               = 1, 2
	sampleLocations, sampleValues                              = 1, 2
	mappingID, mappingFile, mappingHasFunctions                = 1, 5, 7
	locationID, locationMapping, locationLine                  = 1, 2, 4
	lineFunction, lineNumber                                   = 1, 2
	functionID, functionName, functionSystemName, functionFile = 1, 2, 3, 4
	functionLine                                               = 5
	onlyMapping                                                = 1
	wireNumber, wireBytes, wireTypeBits                        = 0, 2, 3
)

// A message is a protocol buffer under construction.
type message []byte

func (m message) packed(v int64) message { return binary.AppendUvarint(m, uint64(v)) }

func (m message) number(field, v int64) message {
	return m.packed(field<<wireTypeBits | wireNumber).packed(v)
}

func (m message) bytes(field int64, content []byte) message {
	return append(m.packed(field<<wireTypeBits|wireBytes).packed(int64(len(content))), content...)
}

// A pprofWriter writes the fields of a profile, which may come in any order. Its buffer keeps the first error.
type pprofWriter struct {
	out     *bufio.Writer
	strings map[string]int64
}

func (w *pprofWriter) field(field int64, content []byte) error {
	_, err := w.out.Write(message(w.out.AvailableBuffer()).bytes(field, content))
	return err
}

// text returns the position of a string in the profile's table.
func (w *pprofWriter) text(s string) int64 {
	position, ok := w.strings[s]
	if !ok {
		position = int64(len(w.strings))
		w.strings[s] = position
		_ = w.field(profileString, []byte(validText(s)))
	}
	return position
}

func writePprof(j *job) error {
	ids, err := j.stackMetrics()
	if err != nil {
		return err
	}
	packed := gzip.NewWriter(j.out)
	w := &pprofWriter{out: bufio.NewWriterSize(packed, 1<<16), strings: map[string]int64{}}
	w.text("")
	leading := j.leading(ids)
	var columns [][]float64
	for _, id := range ids {
		values, err := j.ownValues(id)
		if err != nil {
			return err
		}
		if !j.named && id != leading && !slices.ContainsFunc(values, func(v float64) bool { return v != 0 }) {
			continue
		}
		m := j.e.Metrics.List[id]
		unit, err := scaleToWhole(m, values)
		if err != nil {
			return err
		}
		columns = append(columns, values)
		sampleType := message{}.number(valueTypeName, w.text(m.Name)).number(valueTypeUnit, w.text(unit))
		_ = w.field(profileSampleType, sampleType)
	}
	_, _ = w.out.Write(message{}.number(profileDefaultSampleType, w.text(j.e.Metrics.List[leading].Name)))
	w.regions(j.e.Regions)
	if err := w.samples(&j.e.Calls, columns); err != nil {
		return err
	}
	return cmp.Or(w.out.Flush(), packed.Close())
}

// scaleToWhole converts values to pprof's whole numbers, and returns their unit: for a time, the finest whose sum fits.
func scaleToWhole(m *cube.Metric, values []float64) (string, error) {
	var magnitude float64
	for _, v := range values {
		magnitude += math.Abs(v)
	}
	units, scale := []string{m.Unit}, 1.0
	if inSeconds(m) {
		units, scale = []string{"nanoseconds", "microseconds", "milliseconds", "seconds"}, 1e9
	} else if m.Unit == "occ" || m.Unit == "" {
		units = []string{"count"}
	}
	for _, unit := range units {
		if magnitude*scale < 1<<62 {
			for i, v := range values {
				values[i] = math.Round(v * scale)
			}
			return unit, nil
		}
		scale /= 1000
	}
	return "", fmt.Errorf("the values of %q are too large for pprof; name the metrics to export", m.Name)
}

// regions writes a function and a location for each region. Their ids start at 1.
func (w *pprofWriter) regions(regions []cube.Region) {
	// A mapping that has its functions keeps pprof from looking for the program's symbols.
	_ = w.field(profileMapping, message{}.number(mappingID, onlyMapping).number(mappingFile, w.text("profile")).
		number(mappingHasFunctions, 1))
	for i, r := range regions {
		id, line := int64(i+1), int64(max(0, r.Begin))
		_ = w.field(profileFunction, message{}.number(functionID, id).number(functionName, w.text(r.Name)).
			number(functionSystemName, w.text(r.MangledName)).number(functionFile, w.text(r.File)).
			number(functionLine, line))
		_ = w.field(profileLocation, message{}.number(locationID, id).number(locationMapping, onlyMapping).
			bytes(locationLine, message{}.number(lineFunction, id).number(lineNumber, line)))
	}
}

func (w *pprofWriter) samples(calls *cube.Calls, columns [][]float64) error {
	var sample, stack, values message
	for call := range calls.Tasks {
		some := false
		values = values[:0]
		for _, column := range columns {
			values, some = values.packed(int64(column[call])), some || column[call] != 0
		}
		if !some {
			continue
		}
		stack = stack[:0]
		for frame := call; frame != cube.None; frame = calls.Parent[frame] {
			stack = stack.packed(int64(calls.Region[frame]) + 1)
		}
		sample = sample[:0].bytes(sampleLocations, stack).bytes(sampleValues, values)
		if err := w.field(profileSample, sample); err != nil {
			return err
		}
	}
	return nil
}
