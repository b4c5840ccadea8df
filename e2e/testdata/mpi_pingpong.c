/* Prints the nanoseconds that measuring adds to a round trip between 2 ranks. The argument is MPI's library.
 * Rounds through the probe alternate with rounds past it, so the median difference holds on a noisy machine. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROUNDS = 2000, TRIPS = 100 };

static int rank;

__attribute__((noinline)) double round_trip(__typeof__(&MPI_Send) send, __typeof__(&MPI_Recv) receive) {
  double word = 0, start = MPI_Wtime();
  for (int i = 0; i < TRIPS; i++) {
    if (rank == 0) send(&word, 1, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    receive(&word, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) send(&word, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
  }
  return (MPI_Wtime() - start) * 1e9 / TRIPS;
}

static int compare(const void *a, const void *b) {
  return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b);
}

int main(int argc, char **argv) {
  static double added[ROUNDS];
  void *library = argc == 2 ? dlopen(argv[1], RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!library) return 2;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  for (int i = 0; i < ROUNDS; i++) {
    double bare = round_trip(dlsym(library, "PMPI_Send"), dlsym(library, "PMPI_Recv"));
    added[i] = round_trip(MPI_Send, MPI_Recv) - bare;
  }
  qsort(added, ROUNDS, sizeof *added, compare);
  if (rank == 0) printf("%.0f ns\n", added[ROUNDS / 2]);
  return MPI_Finalize();
}
