package launch

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"cubist/measure/result"
)

// jobIdentity returns text that the ranks of one launch share, and no other launch has. It goes by the launcher that
// started the ranks: one that starts its daemons with srun is in a step on some nodes and in none on its own.
//
// A launcher that does not say which launch this is gives all the same text, and unique is false.
func jobIdentity(getenv func(string) string, hydraPort string) (identity string, unique bool) {
	values := func(names ...string) string {
		for i, name := range names {
			names[i] = getenv(name)
		}
		return strings.Join(names, "\n")
	}
	job := values("SLURM_JOB_ID", "SLURM_RESTART_COUNT") + "\n"
	switch {
	case getenv("OMPI_COMM_WORLD_RANK") != "" && getenv("OMPI_MCA_orte_precondition_transports") != "":
		return values("PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports"), true // which is random
	case getenv("PMIX_NAMESPACE") != "":
		return job + values("PMIX_NAMESPACE", "OMPI_MCA_orte_hnp_uri"), true
	case hydraPort != "":
		return job + hydraPort, true
	case getenv("I_MPI_HYDRA_UUID") != "":
		return job + values("I_MPI_HYDRA_UUID"), true
	}
	launch := values("SLURM_STEP_ID", "PMI_JOBID", "PALS_APID", "FLUX_JOB_ID")
	return job + launch, strings.TrimSpace(launch) != ""
}

// claim returns the directory of a launch, and the identity by which it is known there. One that is not unique changes
// until it leads to no finished run. All ranks agree on that, since a run does not finish before they have started.
func claim(wanted, identity string, unique bool) (dir, known string, err error) {
	for ; ; identity += "+" {
		if dir, err = result.Claim(wanted, digest(identity)); err != nil || unique || !result.Exists(dir) {
			return dir, identity, err
		}
	}
}

var controlPort = regexp.MustCompile("\x00--control-port\x00([^\x00]+)")

// hydraPort returns where MPICH's launcher listens, or "". It gives ranks no job ID, but tells that to their ancestor.
func hydraPort() string {
	for pid := os.Getppid(); pid > 1; pid = parentOf(pid) {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		if match := controlPort.FindSubmatch(command); match != nil {
			return string(match[1])
		}
	}
	return ""
}

var parentLine = regexp.MustCompile(`(?m)^PPid:\s*(\d+)`)

func parentOf(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if match := parentLine.FindSubmatch(status); match != nil {
		_, _ = fmt.Sscan(string(match[1]), &parent)
	}
	return parent
}
