/* Point-to-point messages and files. */
#include "mpi_probe.h"

/* Makes a call that tells in a status how much it has moved, with room for one if the program has no use for it. */
INLINE bool forward_for_status(struct call *c, struct status *spare) {
  if (c->completion == BLOCKING && *c->last == mpi.status_ignore) *c->last = (word)spare;
  return forward(c);
}

/* Counts what the status tells, now or when the request completes. */
INLINE void count_status(struct call *c, enum amount amount, struct envelope envelope) {
  if (c->completion != BLOCKING) {
    track_request(c, (struct transfer){AMOUNT_IN_STATUS, .amount = amount, .envelope = envelope});
    return;
  }
  /* A program waits for what follows a receive, so this is complete_transfer cut down to that case. */
  struct record r = read_status((void *)*c->last);
  add_amount(c, amount, r.bytes);
  if ((r.scope = envelope.scope) && records(c) && r.peer >= 0) trace_record(self, RECORD_RECEIVE, 0, end_of(c), r);
}

/* Takes the position of the peer among the arguments, which the tag follows. */
INLINE struct envelope envelope_at(const struct call *c, int peer, word comm) {
  if (!c->traced || (int)c->args[peer] == mpi.proc_null) return (struct envelope){0};
  return (struct envelope){scope_id(comm), .peer = (int)c->args[peer], .tag = (int)c->args[peer + 1]};
}

static void count_send(struct call *c, enum completion completion, word comm, int peer, int64_t count, word type) {
  int rank = (int)c->args[peer];
  if (rank == mpi.proc_null) return;
  struct transfer transfer = {MESSAGE, bytes_of(count, type), .peer = world_rank(comm, rank),
                              .envelope = envelope_at(c, peer, comm)};
  if (completion == PERSISTENT || (completion == NONBLOCKING && transfer.envelope.scope)) track_request(c, transfer);
  else start_transfer(c, &transfer, BLOCKING);
}

/* For the calls that start with a buffer, a count, a type, a destination and a tag. */
static void count_usual_send(struct call *c, enum completion completion, word comm) {
  count_send(c, completion, comm, 3, count_of(c, c->args[1]), c->args[2]);
}

void mpi_send(struct call *c) {
  if (forward(c)) count_usual_send(c, c->completion, c->args[5]);
}

void mpi_recv(struct call *c) {
  struct status spare = {0};
  if (forward_for_status(c, &spare)) count_status(c, BYTES_RECEIVED, envelope_at(c, 3, c->args[5]));
}

/* A matched receive names no communicator, so its probe leaves that with the message. */
static void keep_scope(struct call *c, int message) {
  if (c->traced) handle_for(HANDLE_MESSAGE, handle_at(c->args[message], 0))->id = envelope_at(c, 0, c->args[2]).scope;
}

void mpi_mprobe(struct call *c) {
  if (forward(c)) keep_scope(c, 3);
}

void mpi_improbe(struct call *c) {
  if (forward(c) && *(int *)c->args[3]) keep_scope(c, 4);
}

void mpi_mrecv(struct call *c) {
  struct status spare = {0};
  uint32_t scope = c->traced && c->args[3] ? handle_for(HANDLE_MESSAGE, handle_at(c->args[3], 0))->id : 0;
  if (forward_for_status(c, &spare)) count_status(c, BYTES_RECEIVED, (struct envelope){.scope = scope});
}

/* MPICH does not fill in the status of MPI_Isendrecv, so there the arguments have to do. */
static void exchange(struct call *c, int room, int source) {
  struct status spare = {0};
  if (!forward_for_status(c, &spare)) return;
  count_usual_send(c, BLOCKING, c->last[-1]); /* the one request stands for the receive */
  struct envelope envelope = envelope_at(c, source, c->last[-1]);
  if (c->completion == BLOCKING || mpi.abi != MPICH) {
    count_status(c, BYTES_RECEIVED, envelope);
  } else if ((int)c->args[source] != mpi.proc_null) {
    track_request(c, (struct transfer){KNOWN_RECEIVE, .received = bytes_at(c, room), .envelope = envelope});
  }
}

void mpi_sendrecv(struct call *c) { exchange(c, 6, 8); }

void mpi_sendrecv_replace(struct call *c) { exchange(c, 1, 5); }

/* (buffer, partitions, 64-bit count, type, peer, tag, communicator, info, request) */
static int64_t partitioned_count(const struct call *c) { return (int)c->args[1] * (int64_t)c->args[2]; }

void mpi_psend(struct call *c) {
  if (forward(c)) count_send(c, PERSISTENT, c->args[6], 4, partitioned_count(c), c->args[3]);
}

/* Both sides of a partitioned message have the same size. */
void mpi_precv(struct call *c) {
  if (!forward(c) || (int)c->args[4] == mpi.proc_null) return;
  track_request(c, (struct transfer){KNOWN_RECEIVE, .received = bytes_of(partitioned_count(c), c->args[3]),
                                     .envelope = envelope_at(c, 4, c->args[6])});
}

static void access_file(struct call *c, enum amount amount) {
  struct status spare = {0};
  if (forward_for_status(c, &spare)) count_status(c, amount, (struct envelope){0});
}

void mpi_read(struct call *c) { access_file(c, BYTES_READ); }

void mpi_write(struct call *c) { access_file(c, BYTES_WRITTEN); }
