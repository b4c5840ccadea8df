// Package settings carries what `cubist run` was asked to do to the collectors, through the measured processes'
// environment.
package settings

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"strconv"

	"cubist/cube"
)

const variable = "CUBIST_SETTINGS"

// Settings are the same for all processes of a run.
type Settings struct {
	Dir   string     // the experiment directory, as an absolute path
	Shown string     // the same, as the user would type it
	Attrs cube.Attrs // run metadata
	// Supervised says that `cubist run` waits for the program, and prints the summary itself.
	Supervised bool

	Filter string // the name of the filter's copy in Dir
	Server string // the URL to stream to
	Run    string // tells the run from all others, and is the same on all its nodes

	// Outer is the [Task] that `cubist run` was started in, if the run's processes are not the tasks of that launch.
	Outer string

	TraceLimit int64 // in bytes; 0 unless the run is traced
}

// Entry returns the settings as an entry of the environment.
func (s Settings) Entry() (string, error) {
	text, err := json.Marshal(s)
	return variable + "=" + string(text), err
}

// Inherited returns the settings in this process's environment.
func Inherited() (s Settings, err error) {
	if err := json.Unmarshal([]byte(os.Getenv(variable)), &s); err != nil {
		return s, fmt.Errorf("%s: %w", variable, err)
	}
	return s, nil
}

// LauncherRank returns the rank that a launcher has given a process, and how many there are. That is 0 without one.
func LauncherRank(getenv func(string) string) (rank, ranks int) {
	for _, names := range [][2]string{
		{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"}, {"PMI_RANK", "PMI_SIZE"}, {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
	} {
		rank, rankErr := strconv.Atoi(getenv(names[0]))
		if ranks, err := strconv.Atoi(getenv(names[1])); err == nil && rankErr == nil {
			return rank, ranks
		}
	}
	return 0, 0
}

// Task tells one task of one launch from those of the launches inside it.
func Task(getenv func(string) string) string {
	rank, ranks := LauncherRank(getenv)
	return fmt.Sprintf("%d of %d in %s", rank, ranks, getenv("SLURM_STEP_ID"))
}
