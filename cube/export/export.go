// Package export writes an experiment for other tools: as a CUBE profile, as a table with a row for each metric, call
// path and location, or as call stacks.
//
// Tables and stacks leave out the task trees, which repeat time that the program's trees hold, so that exclusive values
// add up to a metric's total.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"cubist/cube"
	"cubist/cube/cubex"
	"cubist/cube/remap"
)

// A Format is a kind of file that can be written.
type Format struct {
	Extension string // with its dot
	Title     string
	MediaType string

	write func(*job) error
}

// Formats lists what can be written.
var Formats = []Format{
	{".cubex", "CUBE profile", "application/x-tar", writeProfile},
	{".parquet", "Parquet", "application/vnd.apache.parquet", writeParquet},
	{".arrow", "Arrow IPC", "application/vnd.apache.arrow.file", writeArrow},
	{".csv", "CSV", "text/csv; charset=utf-8", writeCSV},
	{".pb.gz", "pprof", "application/gzip", writePprof},
	{".folded", "Folded stacks", "text/plain; charset=utf-8", writeFolded},
}

// FormatOf returns the format that a file's name asks for.
func FormatOf(path string) (Format, error) {
	var extensions []string
	for _, format := range Formats {
		if strings.HasSuffix(strings.ToLower(path), format.Extension) {
			return format, nil
		}
		extensions = append(extensions, format.Extension)
	}
	return Format{}, fmt.Errorf("%s: the name has to end in one of %s", path, strings.Join(extensions, ", "))
}

// Options says what to write.
type Options struct {
	// Metrics has unique names. None means every visible metric that the format can hold, or time for folded stacks.
	Metrics []string
}

// A job is one export.
type job struct {
	ctx     context.Context
	out     *sink
	e       *cube.Experiment
	metrics []cube.ID
	named   bool // the metrics were asked for, so none may be left out
}

// Write streams an experiment in one of [Formats]. Its memory does not grow with the number of values.
func Write(ctx context.Context, w io.Writer, e *cube.Experiment, format Format, options Options) error {
	if format.write == nil {
		return fmt.Errorf("there is no format %q", format.Extension)
	}
	metrics, err := e.Metrics.Choose(options.Metrics)
	if err != nil {
		return err
	}
	return format.write(&job{ctx: ctx, out: &sink{ctx, w}, e: e, metrics: metrics, named: len(options.Metrics) > 0})
}

func writeProfile(j *job) error {
	if j.named {
		return errors.New("a .cubex file takes all metrics; only the other formats can take some")
	}
	e, err := j.e, error(nil)
	if slices.ContainsFunc(e.Metrics.List, isComputed) {
		if e, err = remap.Storable(e, false); err != nil {
			return err
		}
	}
	return cubex.Write(j.out, e)
}

// isComputed reports whether a metric has neither tables nor a formula, as some remapped ones do.
func isComputed(m *cube.Metric) bool {
	_, stored := m.Values.(*cube.Stored)
	return !stored && !m.Type.Derived()
}

// A sink is a writer that fails once its context has ended.
type sink struct {
	ctx context.Context
	to  io.Writer
}

func (s *sink) Write(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.to.Write(p)
}

// Expect implements [cubex.Expecter].
func (s *sink) Expect(bytes int64) {
	if expecter, ok := s.to.(cubex.Expecter); ok {
		expecter.Expect(bytes)
	}
}
