package launch

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var launcher = regexp.MustCompile(`^(mpirun|mpiexec|orterun|prterun|srun|aprun|jsrun|ibrun)\b`)

func isLauncher(path string) bool { return launcher.MatchString(filepath.Base(path)) }

// inInteractiveJob reports whether this is typed into the shell of `srun --pty`, which Slurm counts as a task.
func inInteractiveJob() bool {
	terminal, err := os.Open("/dev/tty")
	if err == nil {
		_ = terminal.Close()
	}
	return err == nil && os.Getenv("SLURM_PTY_PORT") != ""
}

// measuredProgram looks past a launcher and its options for the program that the user means. It only serves to name the
// run and to explain why it cannot be measured.
func measuredProgram(path string, command []string) string {
	if !isLauncher(path) {
		return path
	}
	for i := 1; i < len(command); i++ {
		found, err := exec.LookPath(command[i])
		// A bare word after an option may be its value, and the name of a command by chance.
		isValue := strings.HasPrefix(command[i-1], "-") && !strings.Contains(command[i], "/") && i+1 < len(command)
		if err == nil && !isValue {
			return found
		}
	}
	return path
}

// inspect returns why the probe cannot work in a program, or nil.
func inspect(path string) error {
	file, err := elf.Open(path)
	if err != nil {
		return nil // a script, whose programs are measured as they start
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	symbols, _ := file.Symbols()
	info, _ := os.Stat(path)
	switch {
	case !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }):
		return fmt.Errorf("%s is linked statically and takes no preloaded library", path)
	case slices.ContainsFunc(libraries, func(name string) bool { return strings.HasPrefix(name, "libscorep_") }),
		slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "SCOREP_InitMeasurement" }):
		return fmt.Errorf("%s is linked to Score-P, which measures it already", path)
	case info != nil && info.Mode()&os.ModeSetuid != 0:
		return fmt.Errorf("%s is set-user-ID and takes no preloaded library", path)
	}
	return nil
}
