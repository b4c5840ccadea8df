/* Moves known amounts through each family of MPI calls, on 3 ranks. The test holds the amounts, by function. */
#include <assert.h>
#include <mpi.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD
#define NONE MPI_DATATYPE_NULL

enum { RANKS = 3, MANY = 100 };

static int rank, next, previous, out[256], in[256];
static const int counts[RANKS] = {1, 2, 3}, places[RANKS] = {0, 8, 16};

/* A receive counts what arrives, not what it has room for. */
void blocking(void) {
  MPI_Status status;
  int count;
  MPI_Datatype strided;
  MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  if (rank == 0) MPI_Send(out, 2, strided, 1, 7, WORLD);
  if (rank == 0) MPI_Ssend(out, 5, MPI_CHAR, 2, 7, WORLD);
  if (rank == 1) MPI_Recv(in, 100, MPI_INT, MPI_ANY_SOURCE, 7, WORLD, MPI_STATUS_IGNORE);
  if (rank == 2) {
    MPI_Recv(in, 100, MPI_CHAR, 0, MPI_ANY_TAG, WORLD, &status);
    MPI_Get_count(&status, MPI_CHAR, &count);
    assert(count == 5 && status.MPI_SOURCE == 0 && status.MPI_TAG == 7);
  }
  MPI_Type_free(&strided);
  MPI_Sendrecv(out, 2, MPI_INT, next, 0, in, 50, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv_replace(in, 3, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
}

void nobody(void) {
  MPI_Request r[4];
  MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
  MPI_Recv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Isend(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, r);
  MPI_Irecv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, r + 1);
  MPI_Irecv(in, 9, MPI_INT, previous, 99, WORLD, r + 2);
  MPI_Cancel(r + 2);
  r[3] = MPI_REQUEST_NULL;
  MPI_Waitall(4, r, MPI_STATUSES_IGNORE);
}

/* Starts some receives, of which number i gets 1 + i % 2 ints. The request before them is null. */
void post(MPI_Request *r, int messages) {
  r[0] = MPI_REQUEST_NULL;
  for (int i = 0; i < messages; i++) MPI_Irecv(in + 2 * i, 2, MPI_INT, previous, i, WORLD, r + 1 + i);
  for (int i = messages - 1; i >= 0; i--) MPI_Send(out, 1 + i % 2, MPI_INT, next, i, WORLD);
}

void completions(void) {
  MPI_Request r[1 + MANY];
  MPI_Status statuses[1 + MANY];
  int done, index, indices[1 + MANY];
  post(r, 1);
  MPI_Wait(r + 1, MPI_STATUS_IGNORE);
  post(r, 1);
  do MPI_Test(r + 1, &done, statuses);
  while (!done);
  post(r, MANY);
  MPI_Waitall(1 + MANY, r, MPI_STATUSES_IGNORE);
  post(r, 2);
  do MPI_Testall(3, r, &done, statuses);
  while (!done);
  assert(statuses[2].MPI_TAG == 1);
  post(r, 4);
  do MPI_Waitany(5, r, &index, MPI_STATUS_IGNORE);
  while (index != MPI_UNDEFINED);
  post(r, 6);
  do MPI_Testany(7, r, &index, &done, MPI_STATUS_IGNORE);
  while (!done || index != MPI_UNDEFINED);
  post(r, 8);
  do MPI_Waitsome(9, r, &done, indices, MPI_STATUSES_IGNORE);
  while (done != MPI_UNDEFINED);
  post(r, 10);
  do MPI_Testsome(11, r, &done, indices, statuses);
  while (done != MPI_UNDEFINED);
}

void persistent(void) {
  MPI_Request r[2];
  MPI_Recv_init(in, 50, MPI_INT, previous, 0, WORLD, r);
  MPI_Send_init(out, 4, MPI_INT, next, 0, WORLD, r + 1);
  for (int i = 0; i < 5; i++) {
    MPI_Startall(2, r);
    MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
  }
  MPI_Wait(r, MPI_STATUS_IGNORE); /* it is inactive */
  MPI_Request_free(r);
  MPI_Request_free(r + 1);
}

/* Each start comes while the last message is still in the buffer, since nobody receives before the barrier. */
void buffered(void) {
  enum { BYTES = 100000 };
  static char message[BYTES], buffer[3 * (BYTES + MPI_BSEND_OVERHEAD)];
  MPI_Request r;
  void *detached;
  int size;
  MPI_Buffer_attach(buffer, sizeof buffer);
  MPI_Bsend_init(message, BYTES, MPI_CHAR, next, 0, WORLD, &r);
  for (int i = 0; i < 3; i++) {
    MPI_Start(&r);
    MPI_Wait(&r, MPI_STATUS_IGNORE);
  }
  MPI_Barrier(WORLD);
  for (int i = 0; i < 3; i++) MPI_Recv(message, BYTES, MPI_CHAR, previous, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Request_free(&r);
  MPI_Buffer_detach(&detached, &size);
}

void matched(void) {
  MPI_Request r[3];
  MPI_Message message;
  MPI_Isend(out, 3, MPI_INT, next, 0, WORLD, r);
  MPI_Issend(out, 5, MPI_INT, next, 1, WORLD, r + 1);
  MPI_Mprobe(previous, 0, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 50, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Mprobe(previous, 1, WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Imrecv(in, 50, MPI_INT, &message, r + 2);
  MPI_Waitall(3, r, MPI_STATUSES_IGNORE);
}

/* What is significant only at the root is invalid elsewhere. */
void collectives(void) {
  int root = rank == 1, own[RANKS] = {rank + 1, rank + 1, rank + 1};
  MPI_Datatype at_root = root ? MPI_INT : NONE, types[RANKS] = {MPI_CHAR, MPI_SHORT, MPI_INT};
  MPI_Datatype own_types[RANKS] = {types[rank], types[rank], types[rank]};
  MPI_Bcast(in, 2, MPI_INT, 1, WORLD);
  MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, 1, WORLD);
  MPI_Gather(out, 2, MPI_INT, in, 2, at_root, 1, WORLD);
  MPI_Scatter(out, 2, at_root, in, 2, MPI_INT, 1, WORLD);
  MPI_Gatherv(out, rank + 1, MPI_INT, in, root ? counts : NULL, places, at_root, 1, WORLD);
  MPI_Scatterv(out, root ? counts : NULL, places, at_root, in, rank + 1, MPI_INT, 1, WORLD);
  MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, WORLD);
  MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
  MPI_Allgatherv(out, rank + 1, MPI_INT, in, counts, places, MPI_INT, WORLD);
  MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
  MPI_Alltoallv(out, counts, places, MPI_INT, in, own, places, MPI_INT, WORLD);
  MPI_Alltoallw(out, counts, places, types, in, own, (int[]){0, 16, 32}, own_types, WORLD);
  MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
  MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, WORLD);
  MPI_Scan(out, in, 2, MPI_INT, MPI_SUM, WORLD);
  MPI_Exscan(out, in, 2, MPI_INT, MPI_SUM, WORLD);
}

void in_place(void) {
  void *mine = rank == 1 ? MPI_IN_PLACE : out;
  MPI_Datatype type = rank == 1 ? NONE : MPI_INT, types[RANKS] = {MPI_INT, MPI_INT, MPI_INT};
  const int twos[RANKS] = {2, 2, 2};
  MPI_Reduce(mine, in, 2, MPI_INT, MPI_SUM, 1, WORLD);
  MPI_Gather(mine, 2, type, in, 2, MPI_INT, 1, WORLD);
  MPI_Scatter(in, 2, MPI_INT, mine, 2, type, 1, WORLD);
  MPI_Gatherv(mine, rank + 1, type, in, counts, places, MPI_INT, 1, WORLD);
  MPI_Scatterv(in, counts, places, MPI_INT, mine, rank + 1, type, 1, WORLD);
  MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
  MPI_Allgather(MPI_IN_PLACE, 77, NONE, in, 2, MPI_INT, WORLD);
  MPI_Allgatherv(MPI_IN_PLACE, 77, NONE, in, counts, places, MPI_INT, WORLD);
  MPI_Alltoall(MPI_IN_PLACE, 77, NONE, in, 2, MPI_INT, WORLD);
  MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, NONE, in, twos, places, MPI_INT, WORLD);
  MPI_Alltoallw(MPI_IN_PLACE, NULL, NULL, NULL, in, twos, places, types, WORLD);
  MPI_Reduce_scatter(MPI_IN_PLACE, in, counts, MPI_INT, MPI_SUM, WORLD);
  MPI_Scan(MPI_IN_PLACE, in, 2, MPI_INT, MPI_SUM, WORLD);
}

void nonblocking_collectives(void) {
  MPI_Request r[3];
  MPI_Ibcast(in, 2, MPI_INT, 0, WORLD, r);
  MPI_Iallreduce(out, in + 8, 5, MPI_INT, MPI_SUM, WORLD, r + 1);
  MPI_Ibarrier(WORLD, r + 2);
  MPI_Waitall(3, r, MPI_STATUSES_IGNORE);
}

/* Rank 0 is one group, and the others are the other. */
void between_groups(void) {
  MPI_Comm side, both;
  MPI_Comm_split(WORLD, rank > 0, rank, &side);
  MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &both);
  MPI_Bcast(in, 2, MPI_INT, rank == 0 ? MPI_ROOT : 0, both);
  MPI_Reduce(out, in, 5, MPI_INT, MPI_SUM, rank == 0 ? 0 : rank == 1 ? MPI_ROOT : MPI_PROC_NULL, both);
  MPI_Allgather(out, 1, MPI_INT, in, 1, MPI_INT, both);
  MPI_Comm_free(&both);
  MPI_Comm_free(&side);
}

/* A line has 4 directed edges, and the star from rank 0 has 2. */
void neighbours(void) {
  MPI_Comm line, star;
  MPI_Cart_create(WORLD, 1, (int[]){RANKS}, (int[]){0}, 0, &line);
  MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, line);
  MPI_Neighbor_alltoallv(out, (int[]){1, 2}, places, MPI_INT, in, (int[]){2, 1}, places, MPI_INT, line);
  MPI_Dist_graph_create_adjacent(WORLD, rank > 0, (int[]){0}, counts, rank ? 0 : 2, (int[]){1, 2}, counts,
                                 MPI_INFO_NULL, 0, &star);
  MPI_Neighbor_alltoall(out, 5, MPI_INT, in, 5, MPI_INT, star);
  MPI_Comm_free(&star);
  MPI_Comm_free(&line);
}

void one_sided(void) {
  MPI_Win window;
  MPI_Request r;
  int *memory;
  MPI_Win_allocate(1024, sizeof(int), MPI_INFO_NULL, WORLD, &memory, &window);
  MPI_Win_lock_all(0, window);
  MPI_Put(out, 2, MPI_INT, next, 0, 2, MPI_INT, window);
  MPI_Put(out, 2, MPI_INT, MPI_PROC_NULL, 0, 2, MPI_INT, window);
  MPI_Get(in, 3, MPI_INT, next, 10, 3, MPI_INT, window);
  MPI_Accumulate(out, 4, MPI_INT, next, 20, 4, MPI_INT, MPI_SUM, window);
  MPI_Get_accumulate(out, 5, MPI_INT, in + 10, 5, MPI_INT, next, 30, 5, MPI_INT, MPI_SUM, window);
  MPI_Rget_accumulate(out, 6, MPI_INT, in + 20, 6, MPI_INT, next, 40, 6, MPI_INT, MPI_NO_OP, window, &r);
  MPI_Wait(&r, MPI_STATUS_IGNORE);
  MPI_Fetch_and_op(out, in + 30, MPI_INT, next, 50, MPI_SUM, window);
  MPI_Compare_and_swap(out, out + 1, in + 40, MPI_INT, next, 60, window);
  MPI_Win_unlock_all(window);
  MPI_Win_free(&window);
}

void files(void) {
  MPI_File file;
  MPI_Request r;
  MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
  MPI_File_write_at_all(file, 40 * rank, out, 10, MPI_INT, MPI_STATUS_IGNORE);
  MPI_File_iwrite_at(file, 120 + 8 * rank, out, 2, MPI_INT, &r);
  MPI_Wait(&r, MPI_STATUS_IGNORE);
  MPI_File_sync(file);
  MPI_Barrier(WORLD);
  MPI_File_read_at(file, 140, in, 10, MPI_INT, MPI_STATUS_IGNORE); /* one is left before the end */
  MPI_File_read_all_begin(file, in, 3, MPI_INT);
  MPI_File_read_all_end(file, in, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

void failing(void) {
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
  assert(MPI_Send(out, 1, NONE, next, 0, WORLD) != MPI_SUCCESS);
  assert(MPI_Send(out, 1, MPI_INT, 1000, 0, WORLD) != MPI_SUCCESS);
  assert(MPI_Bcast(out, 1, MPI_INT, 0, MPI_COMM_NULL) != MPI_SUCCESS);
  assert(MPI_Waitall(1, NULL, MPI_STATUSES_IGNORE) != MPI_SUCCESS);
  MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

/* The receive starts while recording is off. */
void paused(void) {
  MPI_Request r;
  MPI_Pcontrol(0);
  MPI_Irecv(in, 2, MPI_INT, previous, 0, WORLD, &r);
  MPI_Send(out, 2, MPI_INT, next, 0, WORLD);
  MPI_Pcontrol(1);
  MPI_Wait(&r, MPI_STATUS_IGNORE);
}

#if MPI_VERSION >= 4
void version_4(void) {
  MPI_Request r[2];
  MPI_Sendrecv_c(out, 2, MPI_INT, next, 0, in, 50, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
  MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, (MPI_Count[]){1, 2, 3}, (MPI_Aint[]){0, 8, 16}, MPI_INT, WORLD);
  MPI_Allreduce_init(out, in, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, r);
  for (int i = 0; i < 2; i++) {
    MPI_Start(r);
    MPI_Wait(r, MPI_STATUS_IGNORE);
    MPI_Wait(r, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(r);
  MPI_Psend_init(out, 2, 5, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, r);
  MPI_Precv_init(in, 2, 5, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL, r + 1);
  MPI_Startall(2, r);
  MPI_Pready_range(0, 1, r[0]);
  MPI_Waitall(2, r, MPI_STATUSES_IGNORE);
  MPI_Request_free(r);
  MPI_Request_free(r + 1);
  int done, index;
  MPI_Isendrecv(out, 3, MPI_INT, next, 0, in, 3, MPI_INT, previous, 0, WORLD, r);
  do MPI_Testany(1, r, &index, &done, MPI_STATUS_IGNORE);
  while (!done);
}
#endif

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(WORLD, &rank);
  next = (rank + 1) % RANKS;
  previous = (rank + RANKS - 1) % RANKS;
  blocking();
  nobody();
  completions();
  persistent();
  buffered();
  matched();
  collectives();
  in_place();
  nonblocking_collectives();
  between_groups();
  neighbours();
  one_sided();
  files();
  failing();
  paused();
#if MPI_VERSION >= 4
  version_4();
#endif
  return MPI_Finalize();
}
