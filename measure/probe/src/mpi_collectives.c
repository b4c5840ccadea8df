/* The bytes of collective calls, as Score-P counts them: as if each block went straight to each process that needs it.
 * That includes the block which a process has for itself, unless it is in place. */
#include "mpi_probe.h"

/* A copy of these in each handler would only slow the probe's build. */
#define SHARED static __attribute__((noinline))

/* OTF2's numbers. It has none for those among neighbours. */
enum operation {
  OP_BARRIER, OP_BCAST, OP_GATHER, OP_GATHERV, OP_SCATTER, OP_SCATTERV, OP_ALLGATHER, OP_ALLGATHERV, OP_ALLTOALL,
  OP_ALLTOALLV, OP_ALLTOALLW, OP_ALLREDUCE, OP_REDUCE, OP_REDUCE_SCATTER, OP_SCAN, OP_EXSCAN, OP_REDUCE_SCATTER_BLOCK,
  OP_NONE,
};
enum { NO_ROOT = -1, ROOT_IS_SELF = -2, ROOT_IN_OWN_GROUP = -3 };

/* What a process sends to each peer, or receives from each. */
struct blocks {
  const struct call *call;
  enum { EQUAL, WITH_COUNTS, WITH_COUNTS_AND_TYPES } form;
  word count, type; /* or arrays of them */
};

/* These take the positions of arguments. */
static struct blocks equal(const struct call *c, int count) {
  return (struct blocks){c, EQUAL, c->args[count], c->args[count + 1]};
}

static struct blocks varying(const struct call *c, int counts, int type) {
  return (struct blocks){c, WITH_COUNTS, c->args[counts], c->args[type]};
}

static struct blocks mixed(const struct call *c, int counts, int types) {
  return (struct blocks){c, WITH_COUNTS_AND_TYPES, c->args[counts], c->args[types]};
}

static int64_t count_for(struct blocks b, int peer) {
  if (b.form == EQUAL) return count_of(b.call, b.count);
  return b.call->large ? ((int64_t *)b.count)[peer] : ((int *)b.count)[peer];
}

SHARED uint64_t block(struct blocks b, int peer) {
  return bytes_of(count_for(b, peer), b.form == WITH_COUNTS_AND_TYPES ? handle_at(b.type, peer) : b.type);
}

SHARED uint64_t total(struct blocks b, int peers) {
  if (b.form == EQUAL) return bytes_of(peers * count_for(b, 0), b.type);
  uint64_t sum = 0;
  for (int i = 0; i < peers; i++) sum += b.form == WITH_COUNTS ? (uint64_t)count_for(b, i) : block(b, i);
  return b.form == WITH_COUNTS ? bytes_of(sum, b.type) : sum;
}

struct group {
  word comm;
  int rank, peers;
  bool inter;
};

/* The communicator is the last argument but for a request, and for the info of a persistent one. */
SHARED struct group group_of(const struct call *c) {
  word comm = c->last[c->completion == BLOCKING ? 0 : c->completion == NONBLOCKING ? -1 : -2];
  bool inter = ask(mpi.Comm_test_inter, comm);
  return (struct group){comm, ask(mpi.Comm_rank, comm), ask(inter ? mpi.Comm_remote_size : mpi.Comm_size, comm), inter};
}

/* Ranks leave these at nearly one moment, which shows how the clocks of their nodes differ. */
static bool is_meeting(const struct call *c, struct group g, enum operation operation, uint64_t received) {
  bool holds_all = operation == OP_BARRIER || (operation == OP_ALLREDUCE && received);
  return holds_all && c->completion == BLOCKING && !g.inter && g.peers == segment->ranks && self->kind == THREAD_MAIN;
}

SHARED void count(struct call *c, struct group g, enum operation operation, int root, uint64_t sent, uint64_t received) {
  static int meetings;
  struct transfer transfer = {COLLECTIVE, sent, .received = received};
  if (c->traced && operation != OP_NONE) {
    int meeting = is_meeting(c, g, operation, received) ? ++meetings : 0;
    transfer.envelope = (struct envelope){scope_id(g.comm), .peer = root, .tag = meeting, .operation = operation};
  }
  if (c->completion == BLOCKING) complete_transfer(c, &transfer, NULL);
  else track_request(c, transfer);
}

void mpi_barrier(struct call *c) {
  if (forward(c) && c->traced) count(c, group_of(c), OP_BARRIER, NO_ROOT, 0, 0);
}

static bool is_in_place(const struct call *c, int buffer) { return c->args[buffer] == mpi.in_place; }

SHARED void rooted(struct call *c, enum operation operation, int root, struct blocks all, struct blocks own,
                   bool in_place) {
  if (!forward(c)) return;
  struct group g = group_of(c);
  bool is_root = root == (g.inter ? mpi.root : g.rank), has_own = g.inter ? root >= 0 : !(is_root && in_place);
  bool from_root = operation == OP_BCAST || operation == OP_SCATTER || operation == OP_SCATTERV;
  uint64_t as_root = is_root ? total(all, g.peers) : 0, as_member = has_own ? block(own, 0) : 0;
  if (!g.inter && !has_own) as_root -= block(all, g.rank);
  if (root < 0) root = is_root ? ROOT_IS_SELF : ROOT_IN_OWN_GROUP;
  count(c, g, operation, root, from_root ? as_root : as_member, from_root ? as_member : as_root);
}

void mpi_bcast(struct call *c) { rooted(c, OP_BCAST, (int)c->args[3], equal(c, 1), equal(c, 1), false); }

void mpi_scatter(struct call *c) { rooted(c, OP_SCATTER, (int)c->args[6], equal(c, 1), equal(c, 4), is_in_place(c, 3)); }

void mpi_scatterv(struct call *c) {
  rooted(c, OP_SCATTERV, (int)c->args[7], varying(c, 1, 3), equal(c, 5), is_in_place(c, 4));
}

void mpi_reduce(struct call *c) { rooted(c, OP_REDUCE, (int)c->args[5], equal(c, 2), equal(c, 2), is_in_place(c, 0)); }

void mpi_gather(struct call *c) { rooted(c, OP_GATHER, (int)c->args[6], equal(c, 4), equal(c, 1), is_in_place(c, 0)); }

void mpi_gatherv(struct call *c) {
  rooted(c, OP_GATHERV, (int)c->args[7], varying(c, 4, 6), equal(c, 1), is_in_place(c, 0));
}

/* In place, a process sends from its receive buffer: either its own block to all, or to each the block for that one. */
SHARED void among_all(struct call *c, enum operation operation, struct blocks out, struct blocks in) {
  if (!forward(c)) return;
  struct group g = group_of(c);
  uint64_t received = total(in, g.peers);
  if (!is_in_place(c, 0) || g.inter) {
    count(c, g, operation, NO_ROOT, total(out, g.peers), received);
    return;
  }
  uint64_t own = block(in, g.rank);
  bool own_to_all = operation == OP_ALLREDUCE || operation == OP_ALLGATHER || operation == OP_ALLGATHERV;
  count(c, g, operation, NO_ROOT, own_to_all ? (g.peers - 1) * own : received - own, received - own);
}

void mpi_allreduce(struct call *c) { among_all(c, OP_ALLREDUCE, equal(c, 2), equal(c, 2)); }
void mpi_allgather(struct call *c) { among_all(c, OP_ALLGATHER, equal(c, 1), equal(c, 4)); }
void mpi_allgatherv(struct call *c) { among_all(c, OP_ALLGATHERV, equal(c, 1), varying(c, 4, 6)); }
void mpi_alltoall(struct call *c) { among_all(c, OP_ALLTOALL, equal(c, 1), equal(c, 4)); }
void mpi_alltoallv(struct call *c) { among_all(c, OP_ALLTOALLV, varying(c, 1, 3), varying(c, 5, 7)); }
void mpi_alltoallw(struct call *c) { among_all(c, OP_ALLTOALLW, mixed(c, 1, 3), mixed(c, 5, 7)); }

/* The blocks are those of the local group, also in an intercommunicator. */
SHARED void reduce_and_scatter(struct call *c, enum operation operation, struct blocks results) {
  if (!forward(c)) return;
  struct group g = group_of(c);
  uint64_t own = block(results, g.rank), kept = is_in_place(c, 0) ? own : 0;
  count(c, g, operation, NO_ROOT, total(results, ask(mpi.Comm_size, g.comm)) - kept, g.peers * own - kept);
}

void mpi_reduce_scatter(struct call *c) { reduce_and_scatter(c, OP_REDUCE_SCATTER, varying(c, 2, 3)); }
void mpi_reduce_scatter_block(struct call *c) { reduce_and_scatter(c, OP_REDUCE_SCATTER_BLOCK, equal(c, 2)); }

SHARED void scan(struct call *c, enum operation operation, bool to_itself) {
  if (!forward(c)) return;
  struct group g = group_of(c);
  uint64_t bytes = bytes_at(c, 2);
  count(c, g, operation, NO_ROOT, (g.peers - 1 - g.rank + to_itself) * bytes, (g.rank + to_itself) * bytes);
}

void mpi_scan(struct call *c) { scan(c, OP_SCAN, !is_in_place(c, 0)); }
void mpi_exscan(struct call *c) { scan(c, OP_EXSCAN, false); }

/* Each dimension has two neighbours, which are MPI_PROC_NULL beyond an edge. */
static uint64_t total_on_grid(struct blocks b, word comm) {
  uint64_t sum = 0;
  for (int dimension = ask(mpi.Cartdim_get, comm) - 1; dimension >= 0; dimension--) {
    int before = mpi.proc_null, after = mpi.proc_null;
    mpi.Cart_shift(comm, dimension, 1, &before, &after);
    if (before != mpi.proc_null) sum += block(b, 2 * dimension);
    if (after != mpi.proc_null) sum += block(b, 2 * dimension + 1);
  }
  return sum;
}

SHARED void among_neighbours(struct call *c, struct blocks out, struct blocks in) {
  if (!forward(c)) return;
  struct group g = group_of(c);
  int topology = ask(mpi.Topo_test, g.comm), sources = 0, destinations = 0, weighted;
  if (topology == mpi.cart) {
    count(c, g, OP_NONE, NO_ROOT, total_on_grid(out, g.comm), total_on_grid(in, g.comm));
  } else if (topology == mpi.graph) {
    mpi.Graph_neighbors_count(g.comm, g.rank, &sources);
    count(c, g, OP_NONE, NO_ROOT, total(out, sources), total(in, sources));
  } else if (topology > 0) { /* rather than MPI_UNDEFINED */
    mpi.Dist_graph_neighbors_count(g.comm, &sources, &destinations, &weighted);
    count(c, g, OP_NONE, NO_ROOT, total(out, destinations), total(in, sources));
  }
}

void mpi_neighbor_allgather(struct call *c) { among_neighbours(c, equal(c, 1), equal(c, 4)); }
void mpi_neighbor_allgatherv(struct call *c) { among_neighbours(c, equal(c, 1), varying(c, 4, 6)); }
void mpi_neighbor_alltoall(struct call *c) { among_neighbours(c, equal(c, 1), equal(c, 4)); }
void mpi_neighbor_alltoallv(struct call *c) { among_neighbours(c, varying(c, 1, 3), varying(c, 5, 7)); }
void mpi_neighbor_alltoallw(struct call *c) { among_neighbours(c, mixed(c, 1, 3), mixed(c, 5, 7)); }
