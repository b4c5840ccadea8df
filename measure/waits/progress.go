package waits

import "cubist/measure/otf2"

// Progress says how far an analysis is.
type Progress struct {
	Stage string  // such as "Reading events"
	Done  float64 // from 0 to 1; it starts again if the clocks have to be corrected
}

// A meter reports the progress of the first partition, which stands for all. The others have nil.
type meter struct {
	report       func(Progress)
	reading      string
	bytes, total int64
}

// readingShare is about how much of the time it takes to read the events.
const readingShare = 0.6

func (m *meter) expect(trace *otf2.Trace, locations []location) {
	if m == nil {
		return
	}
	if m.bytes = 0; m.total == 0 {
		for _, l := range locations {
			m.total += trace.Size(l.id)
		}
	}
}

func (m *meter) read(bytes int64) {
	if m != nil {
		m.bytes += bytes
		m.report(Progress{m.reading, readingShare * min(1, float64(m.bytes)/float64(max(1, m.total)))})
	}
}

func (m *meter) reach(stage string, done float64) {
	if m != nil {
		m.report(Progress{stage, done})
	}
}

func (m *meter) reread(stage string) {
	if m != nil {
		m.reading = stage
	}
}
