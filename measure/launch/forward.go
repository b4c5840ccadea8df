package launch

import (
	"cmp"
	"debug/elf"
	"os"
	"slices"
	"strings"
)

// isOpenMPILauncher reports whether a program is the one launcher that gives other nodes only the variables it is told to.
func isOpenMPILauncher(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	return isLauncher(path) && slices.ContainsFunc(libraries, func(name string) bool {
		return strings.HasPrefix(name, "libopen-") || strings.HasPrefix(name, "libprrte")
	})
}

// exportToAllNodes has Open MPI pass on the variables that the plan has set. It names them, so no value, and no token,
// gets onto a command line. Open MPI has two ways to be told and refuses a mix, so this follows the user's.
func (p *plan) exportToAllNodes() {
	const parameter, variable = "mca_base_env_list", "OMPI_MCA_mca_base_env_list"
	names := slices.Clone(p.added)
	extend := func(list string) string {
		return strings.Join(append([]string{list}, names...), cmp.Or(os.Getenv(variable+"_delimiter"), ";"))
	}
	p.command = slices.Clone(p.command)
	if at := slices.Index(p.command, parameter) + 1; at > 0 && at < len(p.command) {
		p.command[at] = extend(p.command[at])
		return
	}
	if list := os.Getenv(variable); list != "" {
		p.set(variable + "=" + extend(list))
		return
	}
	var options, command []string
	for _, name := range names {
		options = append(options, "-x", name)
	}
	for i, word := range p.command {
		if command = append(command, word); i == 0 || word == ":" { // each program of a job has its own options
			command = append(command, options...)
		}
	}
	p.command = command
}
