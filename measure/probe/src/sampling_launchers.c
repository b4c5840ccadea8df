/* Tells the programs that only start others by their names. */
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>

#include "sampling.h"

/* A name that ends in a dot or an underscore is the start of several, as in mpirun.openmpi. */
static const char launchers[] =
    "sh bash dash ksh zsh csh tcsh fish env time timeout numactl taskset ssh cubist "
    "mpirun mpirun. mpiexec mpiexec. orterun orted prterun prte prted hydra_pmi_ hydra_bstrap_ "
    "srun slurmstepd aprun jsrun ibrun ";

bool is_launcher(void) {
  const char *name = program_invocation_short_name;
  for (const char *word = launchers, *end; (end = strchr(word, ' ')); word = end + 1) {
    if (!strncmp(name, word, end - word) && (!name[end - word] || end[-1] == '.' || end[-1] == '_')) return true;
  }
  return false;
}
