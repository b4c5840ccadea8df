package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cubist/measure/result"
)

func TestRanksShareAnIdentityThatOtherLaunchesLack(t *testing.T) {
	const openMPI = "OMPI_COMM_WORLD_RANK=0 PMIX_NAMESPACE=1 OMPI_MCA_orte_precondition_transports="
	launchOf := map[string]int{}
	// Each launch has a rank on the first node of an allocation, and one under a daemon that srun or ssh has started.
	for launch, ranks := range [][]string{
		{"SLURM_JOB_ID=7 " + openMPI + "a", "SLURM_JOB_ID=7 SLURM_STEP_ID=0 " + openMPI + "a", openMPI + "a"},
		{"SLURM_JOB_ID=7 " + openMPI + "b"},
		{"SLURM_JOB_ID=7 PMIX_NAMESPACE=prte@1", "SLURM_JOB_ID=7 SLURM_STEP_ID=0 PMIX_NAMESPACE=prte@1"},
		{"SLURM_JOB_ID=8 PMIX_NAMESPACE=prte@1"},
		{"SLURM_JOB_ID=7 port=n0:1", "SLURM_JOB_ID=7 SLURM_STEP_ID=0 port=n0:1"},
		{"SLURM_JOB_ID=7 SLURM_STEP_ID=0"},
		{"SLURM_JOB_ID=7 SLURM_STEP_ID=1"},
		{"SLURM_JOB_ID=7 SLURM_STEP_ID=1 SLURM_RESTART_COUNT=1"},
		{"SLURM_JOB_ID=7 SLURM_STEP_ID=11"},
		{"SLURM_JOB_ID=7 I_MPI_HYDRA_UUID=a", "SLURM_JOB_ID=7 SLURM_STEP_ID=0 I_MPI_HYDRA_UUID=a"},
		{"SLURM_JOB_ID=7 I_MPI_HYDRA_UUID=b"},
		{"SLURM_JOB_ID=7 SLURM_STEP_ID=0 FLUX_JOB_ID=f1"},
	} {
		for i, environment := range ranks {
			getenv := func(name string) string {
				_, value, _ := strings.Cut(" "+environment, " "+name+"=")
				value, _, _ = strings.Cut(value, " ")
				return value
			}
			identity, unique := jobIdentity(getenv, getenv("port"))
			if other, known := launchOf[identity]; !unique || known != (i > 0) || known && other != launch {
				t.Errorf("%s has the identity %q", environment, identity)
			}
			launchOf[identity] = launch
		}
	}
}

func TestLaunchesWithoutAnIdentityStayApart(t *testing.T) {
	wanted, identities := filepath.Join(t.TempDir(), "out"), map[string]bool{}
	shared, unique := jobIdentity(func(string) string { return "" }, "")
	for launch, want := range []string{wanted, wanted + "-2", wanted + "-3"} {
		for rank := range 2 {
			dir, identity, err := claim(wanted, shared, unique)
			if identities[identity] = true; err != nil || dir != want || len(identities) != launch+1 {
				t.Fatalf("rank %d of launch %d gets %s as %q: %v", rank, launch, dir, identity, err)
			}
		}
		if err := os.WriteFile(filepath.Join(want, result.Profile), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
