/* What the parts that measure MPI share. They are built without mpi.h, once for all MPIs: every argument of an MPI
 * function is an integer or a pointer, so it is passed on as a word. */
#ifndef CUBIST_MPI_PROBE_H
#define CUBIST_MPI_PROBE_H

#include "probe.h"

#pragma GCC visibility push(hidden)

/* An argument. Where it is an int, its upper half is arbitrary. */
typedef uint64_t word;
typedef word (*mpi_code)(word, ...);

enum { REGISTER_ARGUMENTS = 6, MAX_ARGUMENTS = 13 };

enum {
#define CALL(name, ...) INDEX_##name,
#define FORTRAN(name, ...) INDEX_FORTRAN_##name,
#include "mpi_functions.def"
#include "mpi_fortran.def"
#undef CALL
#undef FORTRAN
  MPI_FUNCTIONS
};

/* Each function has two symbols. An entry is its index times 2, plus 1 for the second. */
enum { MPI_ENTRIES = 2 * MPI_FUNCTIONS };

/* The last argument of a call that is not blocking is where its request goes. */
enum completion { BLOCKING, NONBLOCKING, PERSISTENT };

struct call {
  word *args, *last;
  mpi_code code;
  word result;
  struct node *node; /* null while recording is off */
  enum completion completion;
  bool large; /* its counts have 64 bits */
  bool traced; /* the process is, whether or not recording is on */
  int64_t ended; /* 0 until something has needed that time */
};

/* A handler makes a call, and counts what it has moved. It asks MPI about arguments only after MPI has accepted them,
 * and only about those that are significant. */
typedef void handler(struct call *c);

/* Makes the call, and returns whether it has succeeded. */
INLINE bool forward(struct call *c) {
  word *a = c->args;
  c->result = c->last < a + REGISTER_ARGUMENTS
                  ? c->code(a[0], a[1], a[2], a[3], a[4], a[5])
                  : c->code(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
  return (int)c->result == 0;
}

INLINE void add_amount(const struct call *c, enum amount amount, uint64_t bytes) {
  if (c->node) c->node->amounts[amount] += bytes;
}

/* Returns whether a call writes events to the trace. */
INLINE bool records(const struct call *c) { return c->traced && c->node; }

/* What a call has achieved shares one reading of the clock with its end. */
INLINE int64_t end_of(struct call *c) { return c->ended ? c->ended : (c->ended = now()); }

/* mpi_library.c */

/* A scope holds the functions that some range of code would have called without the probe. */
struct scope {
  uint64_t start, end;
  struct scope *next;
  void *library;
  bool understood; /* its library is the one that `mpi` describes */
  mpi_code code[MPI_ENTRIES];
};

extern struct scope *mpi_scopes;

INLINE struct scope *scope_of(uint64_t caller) {
  struct scope *scope = __atomic_load_n(&mpi_scopes, __ATOMIC_ACQUIRE);
  while (scope && unlikely(caller < scope->start || caller >= scope->end)) scope = scope->next;
  return scope;
}

/* Returns the caller's scope with the entry's code filled in, or null if no loaded library has the symbol. */
struct scope *bind_entry(uint64_t caller, uint32_t entry, const char *symbol);
void *function_in(const struct scope *scope, const char *symbol);
void *variable_in(const struct scope *scope, const char *symbol);
/* Returns whether the caller is Open MPI's Fortran binding of some other function. */
bool called_by_binding(uint64_t caller, const char *function);

/* mpi_abi.c */

#define MPI_QUERIES(X)                                                                                                 \
  X(Cart_get) X(Cart_shift) X(Cartdim_get) X(Comm_group) X(Comm_rank) X(Comm_remote_group) X(Comm_remote_size)         \
  X(Comm_size) X(Comm_test_inter) X(Dist_graph_neighbors_count) X(Finalized) X(Get_library_version)                    \
  X(Graph_neighbors_count) X(Group_free) X(Group_size) X(Group_translate_ranks) X(Initialized) X(Topo_test)            \
  X(Type_size_x)

enum abi { OPEN_MPI, MPICH };

/* The library in use: its constants, and the functions that the probe calls itself. */
extern struct mpi {
  enum abi abi;
  size_t handle_bytes, status_bytes;
  int proc_null, root, cart, graph, lock_exclusive;
  word in_place, status_ignore, comm_world, comm_null, no_op, request_empty;
#define X(name) mpi_code name;
  MPI_QUERIES(X)
#undef X
} mpi;

struct open_mpi_status {
  int source, tag, error, cancelled;
  size_t bytes;
};

struct mpich_status {
  uint32_t bytes_low, bytes_high_and_cancelled;
  int source, tag, error;
};

/* Room for a status of either ABI. */
struct status {
  uint64_t words[3];
};

/* Makes a scope's library the one in use if it is the first with a known ABI. Returns whether it is in use. */
bool adopt_abi(const struct scope *scope);
bool was_cancelled(const void *status);
/* Returns whether a request is one of those that MPI hands out for all operations that have completed at once. */
bool is_shared_request(word request);
/* Returns the size of some elements. The type of none may be invalid. */
uint64_t bytes_of(int64_t count, word type);

/* Returns the peer, the tag and the bytes. */
INLINE struct record read_status(const void *status) {
  const struct open_mpi_status *open = status;
  const struct mpich_status *s = status;
  if (mpi.abi == OPEN_MPI) return (struct record){open->source, open->tag, .bytes = open->bytes};
  return (struct record){s->source, s->tag, .bytes = (uint64_t)(s->bytes_high_and_cancelled >> 1) << 32 | s->bytes_low};
}

INLINE word handle_of(word argument) { return mpi.handle_bytes == sizeof(word) ? argument : (uint32_t)argument; }

INLINE word handle_at(word array, size_t i) {
  return mpi.handle_bytes == sizeof(word) ? ((word *)array)[i] : ((uint32_t *)array)[i];
}

INLINE int64_t count_of(const struct call *c, word count) { return c->large ? (int64_t)count : (int)count; }

/* Returns the size that a count among the arguments and the type after it describe. */
INLINE uint64_t bytes_at(const struct call *c, int i) { return bytes_of(count_of(c, c->args[i]), c->args[i + 1]); }

/* Returns the int that a function such as MPI_Comm_size tells about a handle. */
INLINE int ask(mpi_code query, word handle) {
  int answer = 0;
  query(handle, &answer);
  return answer;
}

/* mpi_world.c */

enum { NO_RANK = -1 };

extern bool world_known;

/* Notes the rank and the library's version, if MPI is initialized. */
void learn_world(void);
/* Returns the rank in MPI_COMM_WORLD of a peer in a communicator, or NO_RANK. */
int world_rank(word comm, int rank);
/* Must precede the freeing of a communicator, whose handle may be used again. */
void forget_ranks(void);
/* Counts a message to a world rank, or to NO_RANK. */
void count_message(const struct call *c, int peer, uint64_t bytes);

/* mpi_scopes.c, whose functions need a traced call */

uint32_t scope_of_other(word comm);
/* Defines a communicator that a call has made from its first argument. It does nothing unless the call is traced. */
void trace_communicator(const struct call *c, word comm);
/* Returns false if the group has members from another world. */
bool describe_group(word group, place *described);

/* Returns the number of a communicator in the trace, or 0 if it has none. */
INLINE uint32_t scope_id(word comm) {
  return handle_of(comm) == mpi.comm_world ? WORLD : scope_of_other(handle_of(comm));
}

/* mpi_counting.c */

/* What a trace says of an operation. */
struct envelope {
  uint32_t scope;   /* 0 if it says nothing */
  uint32_t request; /* 0 unless its start has been traced as that of a request */
  int peer, tag;
  uint8_t operation; /* of a collective */
  bool is_request;
};

/* What an operation moves. A MESSAGE counts when it starts, and the others when they complete. */
struct transfer {
  enum { MESSAGE, COLLECTIVE, KNOWN_RECEIVE, AMOUNT_IN_STATUS } kind;
  uint64_t sent, received;
  int peer;           /* of a MESSAGE, in the world */
  enum amount amount; /* that the status tells */
  struct envelope envelope;
};

void start_transfer(struct call *c, struct transfer *transfer, enum completion completion);
/* The status is null if there is none. */
void complete_transfer(struct call *c, const struct transfer *transfer, const void *status);

/* mpi_requests.c */

/* Has a transfer counted by the calls that start and complete the request which this call has returned. */
void track_request(struct call *c, struct transfer transfer);

#pragma GCC visibility pop

#endif
