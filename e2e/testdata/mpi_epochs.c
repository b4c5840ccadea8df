/* Each way to synchronize one-sided calls, on 2 ranks. Rank 1 waits 100 ms in a fence, and 60 ms in MPI_Win_wait. */
#include <mpi.h>
#include <unistd.h>

int main(int argc, char **argv) {
  int rank, other, *memory, words[4] = {0};
  MPI_Group world, partner;
  MPI_Comm backward;
  MPI_Win window;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  other = 1 - rank;
  MPI_Comm_group(MPI_COMM_WORLD, &world);
  MPI_Group_incl(world, 1, &other, &partner);
  MPI_Comm_split(MPI_COMM_WORLD, 0, other, &backward); /* in which the other has this one's number */
  MPI_Win_allocate(sizeof words, sizeof(int), MPI_INFO_NULL, backward, &memory, &window);

  MPI_Win_fence(0, window);
  if (rank == 0) usleep(100000);
  MPI_Put(words, 1, MPI_INT, rank, 0, 1, MPI_INT, window);
  MPI_Win_fence(0, window);

  if (rank == 0) {
    MPI_Win_start(partner, 0, window);
    usleep(60000);
    MPI_Get(words, 2, MPI_INT, rank, 0, 2, MPI_INT, window);
    MPI_Win_complete(window);
  } else {
    MPI_Win_post(partner, 0, window);
    MPI_Win_wait(window);
  }
  MPI_Barrier(MPI_COMM_WORLD);

  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
  MPI_Accumulate(words, 3, MPI_INT, 0, 0, 3, MPI_INT, MPI_SUM, window);
  MPI_Win_unlock(0, window);
  MPI_Win_free(&window);
  return MPI_Finalize();
}
