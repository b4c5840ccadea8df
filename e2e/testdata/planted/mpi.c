#include "planted.h"
#include <mpi.h>
#include <stdio.h>
#include <sys/prctl.h>

#define WORLD MPI_COMM_WORLD
#define LAST (size - 1)

static int rank, size, word;
static char out[8 << 20], in[8 << 20];

/* Open MPI calls this while it waits. A rank that yields to a busy process loses a whole time slice. */
static long nap = 200000;
__attribute__((no_instrument_function)) int sched_yield(void) { return nanosleep(&(struct timespec){0, nap}, NULL); }

UNSEEN void reduce(void) { MPI_Allreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_MAX, WORLD); }
UNSEEN void send_to(int peer, int tag) { MPI_Send(&word, 1, MPI_INT, peer, tag, WORLD); }
UNSEEN void receive(int peer, int tag) { MPI_Recv(&word, 1, MPI_INT, peer, tag, WORLD, MPI_STATUS_IGNORE); }

/* All ranks leave this loop in the same round. */
#define TOGETHER_FOR_MS(ms) for (double end = now() + (ms); word = now() > end, reduce(), !word;)

NAMED void halo(int bytes) {
  MPI_Sendrecv(out, bytes, MPI_BYTE, (rank + 1) % size, 0, in, bytes, MPI_BYTE, (rank + LAST) % size, 0, WORLD,
               MPI_STATUS_IGNORE);
}

NAMED void checkpoint(int bytes, int ms) {
  MPI_File file;
  char name[32];
  sprintf(name, "checkpoint.%d", rank);
  MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
  MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
  FOR_MS(ms) MPI_File_write_at(file, 0, out, bytes, MPI_BYTE, MPI_STATUS_IGNORE);
  MPI_File_close(&file);
}

/* Faults that a profile shows. */

void one_heavy_rank(void) { REPEAT(2) update(100), solve(rank == 2 ? 200 : 50), reduce(); }
void growing_load(void) { REPEAT(2) update(100), solve(20 + 80 * rank), MPI_Barrier(WORLD); }
void wandering_load(void) { REPEAT(size) solve(rank == step ? 150 : 20), reduce(); }

NAMED void fluid(void) { solve(rank < 2 ? 350 : 50), reduce(); }
NAMED void particles(void) { work(rank < 2 ? 50 : 200), reduce(); }
void opposed_phases(void) { fluid(), particles(); }

void busy_master(void) {
  REPEAT(2) {
    if (rank == 0) solve(150);
    MPI_Bcast(&word, 1, MPI_INT, 0, WORLD);
    update(100);
  }
}

void slow_dispatcher(void) {
  REPEAT(20) {
    if (rank > 0) send_to(0, 0), receive(0, 0), update(2);
    for (int worker = 1; rank == 0 && worker < size; worker++) receive(worker, 0), solve(8), send_to(worker, 0);
  }
}

void one_writer(void) {
  update(100);
  if (rank == 0) checkpoint(1 << 20, 400);
  MPI_Barrier(WORLD);
}

void small_writes(void) { update(100), checkpoint(8, 400); }
void large_writes(void) { update(100), checkpoint(4 << 20, 400); }

NAMED void send_cells(void) {
  enum { CELLS = 100 };
  MPI_Request requests[2 * CELLS];
  REPEAT(CELLS) {
    MPI_Irecv(in + 8 * step, 8, MPI_BYTE, 1 - rank, 0, WORLD, &requests[step]);
    MPI_Isend(out + 8 * step, 8, MPI_BYTE, 1 - rank, 0, WORLD, &requests[CELLS + step]);
  }
  MPI_Waitall(2 * CELLS, requests, MPI_STATUSES_IGNORE);
}

void small_messages(void) { TOGETHER_FOR_MS(400) REPEAT(100) send_cells(); }
void large_messages(void) { TOGETHER_FOR_MS(400) REPEAT(10) halo(sizeof out); }

NAMED void dot(void) { reduce(); }
void many_reductions(void) {
  nap = 1;
  TOGETHER_FOR_MS(400) REPEAT(1000) dot();
}

NAMED void regroup(void) {
  MPI_Comm copy;
  MPI_Comm_dup(WORLD, &copy);
  MPI_Comm_free(&copy);
}
void many_communicators(void) { TOGETHER_FOR_MS(400) REPEAT(20) regroup(); }

NAMED void await_message(int peer) {
  for (int come = 0; !come;) MPI_Iprobe(peer, 0, WORLD, &come, MPI_STATUS_IGNORE);
  receive(peer, 0);
}

void polling(void) {
  nap = 1;
  REPEAT(2) rank == step ? solve(300), send_to(1 - rank, 0) : await_message(1 - rank);
}

/* Faults that a trace shows. */

void late_sender(void) { REPEAT(2) update(100), rank == 1 ? solve(150), send_to(0, 0) : receive(1, 0); }

void late_receiver(void) {
  REPEAT(2) {
    update(100);
    if (rank == 0) MPI_Ssend(&word, 1, MPI_INT, 1, 0, WORLD);
    else solve(150), receive(0, 0);
  }
}

void wrong_order(void) {
  if (rank == 0) receive(1, 0), receive(2, 0);
  if (rank == 1) solve(400), send_to(0, 0);
  if (rank == 2) send_to(0, 0), update(400);
}

/* Each rank waits for its neighbour, but only the first is to blame. */
void chain(void) {
  update(100);
  rank == 0 ? solve(300) : receive(rank - 1, 0);
  if (rank < LAST) send_to(rank + 1, 0);
}

void early_probe(void) {
  update(100);
  if (rank == 1) solve(300), send_to(0, 0);
  else MPI_Probe(1, 0, WORLD, MPI_STATUS_IGNORE), receive(1, 0);
}

void no_overlap(void) {
  MPI_Request request;
  update(100), solve(rank == 1 ? 350 : 50);
  MPI_Iallreduce(MPI_IN_PLACE, &word, 1, MPI_INT, MPI_MAX, WORLD, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void late_root(void) { update(100), solve(rank == 1 ? 350 : 50), MPI_Bcast(&word, 1, MPI_INT, 1, WORLD); }
void idle_root(void) { update(100), solve(rank == 0 ? 50 : 450), MPI_Reduce(out, in, 1, MPI_INT, MPI_MAX, 0, WORLD); }
void late_prefix(void) { update(100), solve(rank == 0 ? 350 : 50), MPI_Scan(out, in, 1, MPI_INT, MPI_MAX, WORLD); }
void straggler(void) { update(100), reduce(), solve(rank == LAST ? 350 : 50); }

UNSEEN MPI_Win window(void) {
  MPI_Win made;
  void *base;
  MPI_Win_allocate(8, 1, MPI_INFO_NULL, WORLD, &base, &made);
  return made;
}

void late_fence(void) {
  MPI_Win w = window();
  MPI_Win_fence(0, w);
  update(100), solve(rank == 1 ? 950 : 50);
  MPI_Put(out, 1, MPI_BYTE, (rank + 1) % size, 0, 1, MPI_BYTE, w);
  MPI_Win_fence(0, w);
  MPI_Win_free(&w);
}

void held_window(void) {
  MPI_Win w = window();
  REPEAT(4) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, w);
    solve(50);
    MPI_Put(out, 1, MPI_BYTE, 0, 0, 1, MPI_BYTE, w);
    MPI_Win_unlock(0, w);
    update(5);
  }
  MPI_Win_free(&w);
}

/* MPI with OpenMP. */

UNSEEN void team(int ms) {
#pragma omp parallel
  solve(ms);
}

void heavy_team(void) { REPEAT(2) team(rank == 1 ? 250 : 100), reduce(); }
void serial_between_teams(void) { REPEAT(2) team(100), update(150), reduce(); }

/* No faults. */

void stencil(void) { REPEAT(3) halo(64 << 10), solve(300), update(100), reduce(); }
void hybrid_stencil(void) { REPEAT(3) halo(64 << 10), team(400); }
void different_jobs(void) { REPEAT(3) rank % 2 ? solve(400) : update(400), reduce(); }

void overlapped(void) {
  REPEAT(3) {
    MPI_Request requests[2];
    MPI_Irecv(in, 1024, MPI_BYTE, (rank + LAST) % size, 0, WORLD, &requests[0]);
    MPI_Isend(out, 1024, MPI_BYTE, (rank + 1) % size, 0, WORLD, &requests[1]);
    solve(400);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
  }
}

int main(int argc, char **argv) {
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &word);
  MPI_Comm_rank(WORLD, &rank);
  MPI_Comm_size(WORLD, &size);
  prctl(PR_SET_TIMERSLACK, 1);
  run(argv[1]);
  return MPI_Finalize();
}
