package launch

import (
	"fmt"
	"os"
	"regexp"
	"strings"
)

// jobIdentity returns text that the ranks of one launch share, and no other launch has. It goes by the launcher that
// started the ranks: one that starts its daemons with srun is in a step on some nodes and in none on its own.
func jobIdentity(getenv func(string) string, hydraPort string) string {
	values := func(names ...string) string {
		for i, name := range names {
			names[i] = getenv(name)
		}
		return strings.Join(names, "\n")
	}
	job := values("SLURM_JOB_ID", "SLURM_RESTART_COUNT") + "\n"
	switch {
	case getenv("OMPI_COMM_WORLD_RANK") != "" && getenv("OMPI_MCA_orte_precondition_transports") != "":
		return values("PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports") // which is random
	case getenv("PMIX_NAMESPACE") != "":
		return job + values("PMIX_NAMESPACE", "OMPI_MCA_orte_hnp_uri")
	case hydraPort != "":
		return job + hydraPort
	}
	return job + values("SLURM_STEP_ID", "PMI_JOBID", "PALS_APID")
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
