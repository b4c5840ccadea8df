/* The bytes of point-to-point messages, one-sided calls and files. */
#include "mpi_probe.h"

/* Makes a call whose status, now or when its request completes, tells how much it has moved. */
INLINE bool forward_for_status(struct call *c, enum amount amount) {
  struct status own = {0};
  if (c->completion == BLOCKING && *c->last == mpi.status_ignore) *c->last = (word)&own;
  if (!forward(c)) return false;
  if (c->completion == BLOCKING) add_amount(c, amount, bytes_in_status((void *)*c->last));
  else track_request(c, (struct transfer){AMOUNT_IN_STATUS, .amount = amount});
  return true;
}

static void count_send(const struct call *c, word comm, int rank, int64_t count, word type) {
  if (rank == mpi.proc_null) return;
  int peer = world_rank(comm, rank);
  uint64_t bytes = bytes_of(count, type);
  if (c->completion == PERSISTENT) track_request(c, (struct transfer){MESSAGE, bytes, .peer = peer});
  else count_message(c, peer, bytes);
}

/* For the calls that start with a buffer, a count, a type and a destination. */
static void count_usual_send(const struct call *c, word comm) {
  count_send(c, comm, (int)c->args[3], count_of(c, c->args[1]), c->args[2]);
}

void mpi_send(struct call *c) {
  if (forward(c)) count_usual_send(c, c->args[5]);
}

void mpi_recv(struct call *c) { forward_for_status(c, BYTES_RECEIVED); }

/* MPICH does not fill in the status of MPI_Isendrecv, so there the size of the buffer has to do. */
static void exchange(struct call *c, int room, int source) {
  if (c->completion == BLOCKING || mpi.abi != MPICH) {
    if (!forward_for_status(c, BYTES_RECEIVED)) return;
  } else if (!forward(c)) {
    return;
  } else if ((int)c->args[source] != mpi.proc_null) {
    track_request(c, (struct transfer){KNOWN_AMOUNTS, .received = bytes_at(c, room)});
  }
  count_usual_send(c, c->last[-1]);
}

void mpi_sendrecv(struct call *c) { exchange(c, 6, 8); }

void mpi_sendrecv_replace(struct call *c) { exchange(c, 1, 5); }

/* (buffer, partitions, 64-bit count, type, peer, tag, communicator, info, request) */
static int64_t partitioned_count(const struct call *c) { return (int)c->args[1] * (int64_t)c->args[2]; }

void mpi_psend(struct call *c) {
  if (forward(c)) count_send(c, c->args[6], (int)c->args[4], partitioned_count(c), c->args[3]);
}

/* Both sides of a partitioned message have the same size. */
void mpi_precv(struct call *c) {
  if (!forward(c) || (int)c->args[4] == mpi.proc_null) return;
  track_request(c, (struct transfer){KNOWN_AMOUNTS, .received = bytes_of(partitioned_count(c), c->args[3])});
}

void mpi_read(struct call *c) { forward_for_status(c, BYTES_READ); }

void mpi_write(struct call *c) { forward_for_status(c, BYTES_WRITTEN); }

/* Makes a one-sided call, and returns whether it has reached the target among its arguments. */
static bool reaches(struct call *c, int target) { return forward(c) && (int)c->args[target] != mpi.proc_null; }

void mpi_put(struct call *c) {
  if (reaches(c, 3)) add_amount(c, BYTES_PUT, bytes_at(c, 1));
}

void mpi_get(struct call *c) {
  if (reaches(c, 3)) add_amount(c, BYTES_GET, bytes_at(c, 1));
}

void mpi_get_accumulate(struct call *c) {
  if (!reaches(c, 6)) return;
  if (handle_of(c->args[10]) != mpi.no_op) add_amount(c, BYTES_PUT, bytes_at(c, 1));
  add_amount(c, BYTES_GET, bytes_at(c, 4));
}

void mpi_fetch_and_op(struct call *c) {
  if (!reaches(c, 3)) return;
  uint64_t bytes = bytes_of(1, c->args[2]);
  if (handle_of(c->args[5]) != mpi.no_op) add_amount(c, BYTES_PUT, bytes);
  add_amount(c, BYTES_GET, bytes);
}

/* Both the new value and the one to compare with travel to the target. */
void mpi_compare_and_swap(struct call *c) {
  if (!reaches(c, 4)) return;
  uint64_t bytes = bytes_of(1, c->args[3]);
  add_amount(c, BYTES_PUT, 2 * bytes);
  add_amount(c, BYTES_GET, bytes);
}
