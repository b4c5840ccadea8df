package launch

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cubist/cube/load"
	"cubist/cube/pieces"
)

// claim returns the first of a name and its numbered variants that is free or belongs to the run with an identity. All
// ranks get the same answer without talking to each other, since making a link is atomic on network file systems too.
func claim(name, identity string) (string, error) {
	mark := fmt.Sprintf("%x", sha256.Sum224([]byte(identity)))
	for n := 1; ; n++ {
		dir := filepath.Clean(name)
		if n > 1 {
			dir = fmt.Sprintf("%s-%d", dir, n)
		}
		link := filepath.Join(dir, pieces.Folder, ".run")
		entries, _ := os.ReadDir(dir)
		isTrace := func(entry fs.DirEntry) bool { return filepath.Ext(entry.Name()) == ".otf2" }
		// Pieces are guarded by the link, which another rank may be about to make.
		entries = slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == pieces.Folder })
		if load.Profile.Reports(entries) == nil && !slices.ContainsFunc(entries, isTrace) {
			err := os.MkdirAll(filepath.Dir(link), 0o777)
			if err == nil {
				err = os.Symlink(mark, link)
			}
			if err != nil && !errors.Is(err, fs.ErrExist) {
				return "", load.Plain(err)
			}
		}
		if owner, _ := os.Readlink(link); owner == mark {
			return dir, nil
		}
	}
}

var hydraPort = regexp.MustCompile("\x00--control-port\x00([^\x00]+)")

// jobIdentity returns text that the ranks of one launch share, and no other launch has.
func jobIdentity() string {
	var values []string
	for _, name := range []string{
		"PMIX_NAMESPACE", "OMPI_MCA_orte_precondition_transports", "OMPI_MCA_orte_hnp_uri", "PMI_JOBID", "PALS_APID",
		"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT",
	} {
		values = append(values, os.Getenv(name))
	}
	identity := strings.Join(values, "\n")
	// MPICH's launcher gives ranks no job ID, but tells their nearest common ancestor where to reach it.
	for pid := os.Getppid(); pid > 1; pid = parentOf(pid) {
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
		if match := hydraPort.FindSubmatch(command); match != nil {
			return identity + string(match[1])
		}
	}
	return identity
}

var parentLine = regexp.MustCompile(`(?m)^PPid:\s*(\d+)`)

func parentOf(pid int) (parent int) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if match := parentLine.FindSubmatch(status); match != nil {
		_, _ = fmt.Sscan(string(match[1]), &parent)
	}
	return parent
}
