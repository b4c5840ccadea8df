package export

import (
	"encoding/json/v2"
	"slices"
	"strings"

	"cubist/arrow/frame"
	"cubist/cube"
)

// The columns of the table.
const (
	metricColumn = iota
	pathColumn
	parentColumn
	regionColumn
	locationColumn
	rankColumn
	threadColumn
	inclusiveColumn
	exclusiveColumn
	columnCount
)

var columnNames = [columnCount]string{
	"metric", "path", "parent", "region", "location", "rank", "thread", "inclusive", "exclusive",
}

// metricsKey names the description of the metrics among a file's metadata.
const metricsKey = "cubist.metrics"

func writeParquet(j *job) error { return writeFrames(j, frame.NewParquet) }
func writeArrow(j *job) error   { return writeFrames(j, frame.NewIPC) }

func writeFrames(j *job, create frame.Creator) error {
	schema, nameOfRegion, err := j.schema()
	if err != nil {
		return err
	}
	w, err := create(j.out, schema)
	if err != nil {
		return err
	}
	calls, system := &j.e.Calls, &j.e.System
	convert := func(b *batch, f *frame.Frame) {
		if *f == nil {
			*f = make(frame.Frame, columnCount)
		}
		ints := func(column int) []int32 {
			c := &(*f)[column]
			c.Ints = slices.Grow(c.Ints[:0], len(b.calls))[:len(b.calls)]
			return c.Ints
		}
		metric, path, parent, region := ints(metricColumn), ints(pathColumn), ints(parentColumn), ints(regionColumn)
		rank, thread := ints(rankColumn), ints(threadColumn)
		for i, call := range b.calls {
			location := system.Locations[b.locations[i]]
			metric[i], region[i] = int32(b.metric), nameOfRegion[calls.Region[call]]
			path[i], parent[i] = calls.PositionOf(call), calls.PositionOf(calls.Parent[call])
			rank[i], thread[i] = system.Nodes[location.Group].Rank, location.Rank
		}
		(*f)[locationColumn].Ints = b.locations
		(*f)[inclusiveColumn].Floats, (*f)[exclusiveColumn].Floats = b.inclusive, b.exclusive
	}
	const rowBytes = 64
	if err := scan(j, batchRows, rowBytes, convert, func(f *frame.Frame) error { return w.Write(*f) }); err != nil {
		return err
	}
	return w.Close()
}

// schema returns the table's schema, and where each region's name is in its column's dictionary.
func (j *job) schema() (schema frame.Schema, nameOfRegion []int32, err error) {
	type description struct {
		Name   string `json:"name"`
		Title  string `json:"title"`
		Unit   string `json:"unit"`
		Parent string `json:"parent,omitempty"`
	}
	schema.Fields = make([]frame.Field, columnCount)
	for i, name := range columnNames {
		schema.Fields[i].Name = name
	}
	metric, region := &schema.Fields[metricColumn], &schema.Fields[regionColumn]
	metric.Type, region.Type = frame.Text, frame.Text
	schema.Fields[inclusiveColumn].Type, schema.Fields[exclusiveColumn].Type = frame.Float, frame.Float

	var descriptions []description
	for _, id := range j.metrics {
		m := j.e.Metrics.List[id]
		d := description{Name: validText(m.Name), Title: validText(m.Title), Unit: validText(m.Unit)}
		if parent := j.e.Metrics.Parent[id]; parent != cube.None {
			d.Parent = validText(j.e.Metrics.List[parent].Name)
		}
		descriptions, metric.Dictionary = append(descriptions, d), append(metric.Dictionary, d.Name)
	}
	described, err := json.Marshal(descriptions)
	schema.Metadata = map[string]string{metricsKey: string(described)}

	// pandas refuses a dictionary that has a name twice.
	nameOfRegion, known := make([]int32, len(j.e.Regions)), map[string]int32{}
	for _, id := range j.e.Calls.Region {
		name := validText(j.e.Regions[id].Name)
		if _, ok := known[name]; !ok {
			known[name], region.Dictionary = int32(len(known)), append(region.Dictionary, name)
		}
		nameOfRegion[id] = known[name]
	}
	return schema, nameOfRegion, err
}

func validText(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
