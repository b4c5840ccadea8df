// Package settings carries what `cubist run` was asked to do to the collectors, through the measured processes'
// environment.
package settings

import (
	"encoding/json/v2"
	"fmt"
	"os"
	"strconv"
	"strings"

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
	Launches   bool // the program is a launcher

	Filter     string // the name of the filter's copy in Dir
	FilterText []byte // the same, unless it is too long for the environment
	Mark       string // by which Dir is known to be this launch's
	Server     string // the URL to stream to
	Run        string // tells the run from all others, and is the same on all its nodes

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

// LauncherRank returns the rank that a launcher has given a process, and how many there are. That is 0 without one, and
// only the least that there must be unless [SizeIsKnown].
func LauncherRank(getenv func(string) string) (rank, ranks int) {
	rank, ranks, _ = launch(getenv)
	return rank, ranks
}

// SizeIsKnown is false under a launcher that speaks only PMIx, which has no variable for the number of ranks.
func SizeIsKnown(getenv func(string) string) bool {
	_, _, known := launch(getenv)
	return known
}

// launch asks Slurm last, since other launchers start their daemons with srun, and the ranks inherit a daemon's number.
// SLURM_NTASKS would not do for its size: a batch script has that and SLURM_PROCID too, and is no task.
func launch(getenv func(string) string) (rank, ranks int, known bool) {
	pair := func(rankName, sizeName string) bool {
		var rankErr, sizeErr error
		rank, rankErr = strconv.Atoi(getenv(rankName))
		ranks, sizeErr = strconv.Atoi(getenv(sizeName))
		return rankErr == nil && sizeErr == nil && rank >= 0 && rank < ranks
	}
	if pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE") || pair("PMI_RANK", "PMI_SIZE") {
		return rank, ranks, true
	}
	own, err := strconv.ParseUint(getenv("PMIX_RANK"), 10, 30)
	if namespace := getenv("PMIX_NAMESPACE"); err == nil && namespace != "" && !strings.HasPrefix(namespace, "slurm.pmix.") {
		return int(own), int(own) + 1, false
	}
	if pair("SLURM_PROCID", "SLURM_STEP_NUM_TASKS") {
		return rank, ranks, true
	}
	return 0, 0, true
}

// Task tells one task of one launch from those of the launches inside it.
func Task(getenv func(string) string) string {
	rank, ranks := LauncherRank(getenv)
	return fmt.Sprintf("%d of %d in %s", rank, ranks, getenv("SLURM_STEP_ID"))
}
