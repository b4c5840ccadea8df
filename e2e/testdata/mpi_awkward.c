/* Uses of MPI that are hard to measure. The argument selects one. */
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

enum { THREADS = 4, ROUNDS = 2000 };

static int rank;

/* The threads get each other's handles again and again. They talk to themselves, which a busy machine cannot slow. */
void *talk(void *number) {
  int tag = (int)(long)number, out[THREADS] = {0}, in[THREADS];
  for (int i = 0; i < ROUNDS; i++) {
    MPI_Request r[2];
    MPI_Irecv(in, THREADS, MPI_INT, rank, tag, MPI_COMM_WORLD, r);
    MPI_Isend(out, 1 + tag, MPI_INT, rank, tag, MPI_COMM_WORLD, r + 1);
    MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
  }
  return NULL;
}

void threads(void) {
  pthread_t all[THREADS];
  for (long i = 0; i < THREADS; i++) pthread_create(all + i, NULL, talk, (void *)i);
  for (int i = 0; i < THREADS; i++) pthread_join(all[i], NULL);
}

/* On 3 ranks, the first of a communicator sends 1 int to its second, in three communicators that can get one handle:
 * world rank 2 to 1, 0 to 1, and 1 to 2. Then 0 sends 2 ints to 2 through an intercommunicator. */
void communicators(void) {
  const int keys[3][3] = {{2, 1, 0}, {0, 1, 2}, {2, 0, 1}};
  int words[2] = {0};
  MPI_Comm comm, other;
  for (int i = 0; i < 3; i++) {
    MPI_Comm_split(MPI_COMM_WORLD, 0, keys[i][rank], &comm);
    if (keys[i][rank] == 0) MPI_Send(words, 1, MPI_INT, 1, 0, comm);
    if (keys[i][rank] == 1) MPI_Recv(words, 1, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
  }
  MPI_Comm_split(MPI_COMM_WORLD, rank > 0, rank, &comm);
  MPI_Intercomm_create(comm, 0, MPI_COMM_WORLD, rank == 0, 0, &other);
  if (rank == 0) MPI_Send(words, 2, MPI_INT, 1, 0, other);
  if (rank == 2) MPI_Recv(words, 2, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE);
  for (int i = 0; i < 2; i++) {
    if (rank > 0) MPI_Cart_create(comm, 2, (int[]){1, 2}, (int[]){0, 1}, 0, &other);
  }
  MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){1}, (int[]){0}, 0, &other);
}

static jmp_buf escape;

void jump_out(MPI_Comm *comm, int *code, ...) { longjmp(escape, 1); }

void deeper(void) {
  volatile char room[4096] = {0};
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

void jump(void) {
  MPI_Errhandler handler;
  MPI_Comm_create_errhandler(jump_out, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  if (!setjmp(escape)) MPI_Send(&rank, 1, MPI_INT, 1000, 0, MPI_COMM_WORLD);
  deeper();
}

void give_up(void) { MPI_Abort(MPI_COMM_WORLD, 7); }

int main(int argc, char **argv) {
  int provided;
  MPI_Init_thread(&argc, &argv, strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (!strcmp(argv[1], "threads")) threads();
  if (!strcmp(argv[1], "communicators")) communicators();
  if (!strcmp(argv[1], "jump")) jump();
  if (!strcmp(argv[1], "abort")) give_up();
  return MPI_Finalize();
}
