package settings

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheRankComesFromTheLauncherThatStartedTheProcess(t *testing.T) {
	const daemon = " SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2"
	for environment, want := range map[string]string{
		"":                              "0 0 true",
		"SLURM_PROCID=0 SLURM_NTASKS=8": "0 0 true", // a batch script
		"SLURM_PROCID=5 SLURM_NTASKS=16 SLURM_STEP_NUM_TASKS=8":                               "5 8 true",
		"SLURM_PROCID=5 SLURM_STEP_NUM_TASKS=8 PMIX_RANK=5 PMIX_NAMESPACE=slurm.pmix.7.0":     "5 8 true",
		"OMPI_COMM_WORLD_RANK=3 OMPI_COMM_WORLD_SIZE=8 PMIX_RANK=3 PMIX_NAMESPACE=9" + daemon: "3 8 true",
		"PMI_RANK=3 PMI_SIZE=8" + daemon:                                                      "3 8 true",
		"PMIX_RANK=3 PMIX_NAMESPACE=prte-n1-9@2" + daemon:                                     "3 4 false",
		"PMI_RANK=8 PMI_SIZE=8":                                                               "0 0 true",
	} {
		getenv := func(name string) string {
			_, value, _ := strings.Cut(" "+environment, " "+name+"=")
			value, _, _ = strings.Cut(value, " ")
			return value
		}
		rank, ranks := LauncherRank(getenv)
		if got := fmt.Sprint(rank, ranks, SizeIsKnown(getenv)); got != want {
			t.Errorf("%s: got %s, want %s", environment, got, want)
		}
	}
}
