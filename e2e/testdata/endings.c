/* Usage: endings HOW. The last rank ends badly inside doom(), while the others wait for it in MPI_Recv. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile int sink;

KEEP void step(void) { sink++; }

KEEP void doom(const char *how) {
  usleep(500000);
  if (!strcmp(how, "segv")) *(volatile int *)0 = 1;
  if (!strcmp(how, "abort")) MPI_Abort(MPI_COMM_WORLD, 7);
  if (!strcmp(how, "term")) raise(SIGTERM);
  if (!strcmp(how, "kill")) raise(SIGKILL);
  puts("hanging");
  fflush(stdout);
  pause();
}

int main(int argc, char **argv) {
  int rank, ranks, word;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  for (int i = 0; i < 100; i++) step();
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == ranks - 1) doom(argv[1]);
  MPI_Recv(&word, 1, MPI_INT, ranks - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  return MPI_Finalize();
}
