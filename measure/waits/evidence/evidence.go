// Package evidence holds what an analysis knows beyond sums: when the worst waits happened, who caused them, and where
// the critical path runs. It travels inside the report, as the archive's first member, which other readers ignore.
package evidence

import (
	"archive/tar"
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"cubist/cube"
	"cubist/measure/otf2"
	"cubist/measure/waits/clock"
)

const member = "cubist.evidence.1"

// The evidence has the worst Kept instances of each metric and call path, and the Longest of all.
const Kept, Longest = 10, 20_000

// Evidence ties a report to its trace. All times are corrected ticks.
type Evidence struct {
	Clocks       []clock.Clock // by process; nil if no timestamp was corrected
	Worst        []Instance    // the longest wait first
	CriticalPath []Span        // in the order of time
	Remarks      []string      // sentences on what was corrected or left out
}

// An Instance is one wait, and the call that ended it.
type Instance struct {
	Metric string
	Wait   otf2.Time
	Visit
	Cause Visit
}

// A Visit is one call. Locations have the same IDs in the trace and in the report.
type Visit struct {
	Location     otf2.LocationID
	Call         cube.ID // in the report
	Enter, Leave otf2.Time
}

// A Span is a stretch of time on one location.
type Span struct {
	Location otf2.LocationID
	From, To otf2.Time
}

// Clock returns the correction of a process's timestamps. The evidence may be nil.
func (e *Evidence) Clock(process otf2.ProcessID) clock.Clock {
	if e == nil || int(process) >= len(e.Clocks) {
		return nil
	}
	return e.Clocks[process]
}

// Write starts an archive with the evidence. The members of a profile must follow.
func (e *Evidence) Write(w io.Writer) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(e); err != nil {
		return err
	}
	archive := tar.NewWriter(w)
	if err := archive.WriteHeader(&tar.Header{Name: member, Mode: 0o600, Size: int64(content.Len())}); err != nil {
		return err
	}
	if _, err := content.WriteTo(archive); err != nil {
		return err
	}
	return archive.Flush()
}

// ErrNone is Read's error for a report that another analyzer wrote.
var ErrNone = errors.New("the report names no instances of its waits")

// Read returns the evidence in a report. Call [Evidence.Check] before using its IDs.
func Read(report string) (*Evidence, error) {
	file, err := os.Open(report)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	archive, e := tar.NewReader(file), new(Evidence)
	if header, err := archive.Next(); err != nil || header.Name != member {
		return nil, ErrNone
	}
	if err := gob.NewDecoder(archive).Decode(e); err != nil {
		return nil, fmt.Errorf("%s: %s is damaged: %w", report, member, err)
	}
	return e, nil
}

// Check reports whether the evidence fits a trace and a report of these sizes.
func (e *Evidence) Check(locations, calls int) error {
	absent := func(l otf2.LocationID) bool { return l < 0 || int(l) >= locations }
	stray := func(v Visit) bool { return absent(v.Location) || v.Call < 0 || int(v.Call) >= calls }
	if slices.ContainsFunc(e.Worst, func(i Instance) bool { return stray(i.Visit) || stray(i.Cause) }) ||
		slices.ContainsFunc(e.CriticalPath, func(s Span) bool { return absent(s.Location) }) {
		return errors.New("the report belongs to another trace")
	}
	return nil
}
