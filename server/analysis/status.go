package analysis

import (
	"fmt"

	"cubist/cube/text"
)

// A State is a step in the life of an analysis.
type State string

// The states.
const (
	NotStarted State = "not-started"
	Large      State = "large"     // starts only when asked to
	TooLarge   State = "too-large" // for the server's memory
	Waiting    State = "waiting"   // for another to end
	Running    State = "running"
	Stopped    State = "stopped"
	Failed     State = "failed"
	Finished   State = "finished"
)

// A Status says how an analysis stands.
type Status struct {
	State   State   `json:"state"`
	Stage   string  `json:"stage,omitzero"`
	Done    float64 `json:"done"` // from 0 to 1
	Problem string  `json:"problem,omitzero"`
	Bytes   int64   `json:"trace_bytes,omitzero"`
	Memory  int64   `json:"estimated_memory,omitzero"`
}

// Busy reports whether the status will change by itself.
func (s Status) Busy() bool { return s.State == Waiting || s.State == Running }

// CanStart reports whether [Queue.Start] would do anything.
func (s Status) CanStart() bool { return !s.Busy() && s.State != TooLarge && s.State != Finished }

// Sentence puts the status into words.
func (s Status) Sentence() string {
	needs := fmt.Sprintf("Analysing this trace of %s may take %s of memory",
		text.Readable(float64(s.Bytes), "bytes"), text.Readable(float64(s.Memory), "bytes"))
	return map[State]string{
		NotStarted: "The trace has not been analysed.",
		Large:      needs + ", on a machine that others may be using.",
		TooLarge:   needs + ", which is more than the server has.",
		Waiting:    "The analysis starts when that of another trace has ended.",
		Running:    fmt.Sprintf("%s, %.0f%% done.", s.Stage, 100*s.Done),
		Stopped:    "The analysis was stopped.",
		Failed:     "The analysis failed: " + s.Problem + ".",
		Finished:   "The trace has been analysed.",
	}[s.State]
}

// BatchCommand returns a command line that has Slurm analyse a trace.
func (s Status) BatchCommand(trace string) string {
	return fmt.Sprintf("sbatch --cpus-per-task=8 --mem=%dG --wrap %s",
		s.Memory>>30+1, text.ShellWord("cubist analyze "+text.ShellWord(trace)))
}
