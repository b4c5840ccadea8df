package settings

import "time"

// SamplePeriod is the processor time between two samples of a thread.
const SamplePeriod = 5 * time.Millisecond
