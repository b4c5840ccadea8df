/* An MPI program that moves on when a test tells it to, by making files in its folder. */
#include <mpi.h>
#include <unistd.h>

static int rank, size;

/* All ranks leave a loop in the same round. */
static int told(const char *file) {
  int exists = rank == 0 && access(file, F_OK) == 0;
  usleep(10000);
  MPI_Bcast(&exists, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return exists;
}

static __attribute__((noinline)) void exchange(void) {
  static char out[4096], in[4096];
  MPI_Sendrecv(out, 1024 * (rank + 1), MPI_BYTE, (rank + 1) % size, 0, in, sizeof in, MPI_BYTE, MPI_ANY_SOURCE, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static __attribute__((noinline)) void prepare(int late) {
  if (late) MPI_Allreduce(MPI_IN_PLACE, &late, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
}

static __attribute__((noinline)) void dawdle(void) {
  while (access("finish", F_OK)) usleep(10000);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  do { /* A call path that appears late comes before older ones in the tree. */
    prepare(told("grow"));
    exchange();
  } while (!told("hang"));
  if (rank == 1) dawdle();
  MPI_Barrier(MPI_COMM_WORLD);
  return MPI_Finalize();
}
