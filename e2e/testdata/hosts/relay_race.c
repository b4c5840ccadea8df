/* Passes a message round the ranks for some laps. With a second argument it first idles until that file exists. */
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

/* MPICH would spin, on cores that the other ranks need. */
static void await(MPI_Request *request) {
  for (int done = 0; MPI_Test(request, &done, MPI_STATUS_IGNORE), !done;) usleep(200);
}

int main(int count, char **words) {
  int rank, ranks, baton = 0, flag;
  MPI_Request request;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  while (count > 2 && access(words[2], F_OK)) {
    for (int i = 0; i < 100; i++) MPI_Initialized(&flag);
    usleep(20000);
  }
  for (int lap = 0; lap < atoi(words[1]); lap++) {
    if (rank == 0) MPI_Send(&baton, 1, MPI_INT, 1, lap, MPI_COMM_WORLD);
    MPI_Irecv(&baton, 1, MPI_INT, (rank + ranks - 1) % ranks, lap, MPI_COMM_WORLD, &request);
    await(&request);
    if (rank > 0) MPI_Send(&baton, 1, MPI_INT, (rank + 1) % ranks, lap, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  /* More events than a ring holds. */
  for (int i = 0; count > 3 && i < atoi(words[3]); i++) MPI_Initialized(&flag);
  return MPI_Finalize();
}
