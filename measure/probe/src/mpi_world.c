/* The process among the others: its rank, its places in topologies, and what it sends to whom. */
#include <string.h>

#include "mpi_probe.h"
#include "notes.h"

bool world_known;

static int ranks; /* 0 until there is room for the traffic */
static struct flow *traffic;

/* Keeps the name and the number, without the details of the build that follow them. */
static void note_version(void) {
  char text[8192] = ""; /* the greater MPI_MAX_LIBRARY_VERSION_STRING */
  int length;
  mpi.Get_library_version((word)text, &length);
  for (char *tab = text; (tab = strchr(tab, '\t'));) *tab = ' ';
  add_note(NOTE_ATTRIBUTE, "MPI", copy_text(text, strcspn(text, ",\n")));
}

void learn_world(void) {
  int initialized = false, finalized = false, size;
  mpi.Initialized((word)&initialized);
  mpi.Finalized((word)&finalized);
  if (!initialized || finalized || switched_off || __atomic_test_and_set(&world_known, __ATOMIC_RELAXED)) return;
  note_version();
  segment->rank = ask(mpi.Comm_rank, mpi.comm_world);
  publish(segment->ranks, size = ask(mpi.Comm_size, mpi.comm_world));
  place flows = allocate(size * sizeof *traffic);
  if (!flows) return;
  traffic = at(flows);
  publish(ranks, size);
  add_note(NOTE_TRAFFIC, "", flows);
}

void mpi_init(struct call *c) {
  if (forward(c)) learn_world();
}

static int translate(word comm, int rank) {
  word group = 0, world_group = 0;
  int translated = NO_RANK;
  (ask(mpi.Comm_test_inter, comm) ? mpi.Comm_remote_group : mpi.Comm_group)(comm, &group);
  mpi.Comm_group(mpi.comm_world, &world_group);
  mpi.Group_translate_ranks(group, 1, &rank, world_group, &translated);
  mpi.Group_free((word)&group);
  mpi.Group_free((word)&world_group);
  return translated < 0 ? NO_RANK : translated;
}

static uint64_t generation = 1;

void forget_ranks(void) { __atomic_fetch_add(&generation, 1, __ATOMIC_RELAXED); }

/* Translating takes time in proportion to the number of ranks, so answers are kept until a communicator is freed. */
int world_rank(word comm, int rank) {
  enum { ANSWER_BITS = 14 };
  static struct answer {
    word comm;
    uint64_t generation;
    int rank, translated;
    bool busy;
  } answers[1 << ANSWER_BITS];

  if (!__atomic_load_n(&ranks, __ATOMIC_ACQUIRE)) return NO_RANK; /* a program with sessions has no world */
  if ((comm = handle_of(comm)) == mpi.comm_world) return rank;
  struct answer *a = &answers[((comm * 0x9e3779b97f4a7c15 >> (64 - ANSWER_BITS)) + rank) % (1 << ANSWER_BITS)];
  if (__atomic_test_and_set(&a->busy, __ATOMIC_ACQUIRE)) return translate(comm, rank);
  uint64_t current = __atomic_load_n(&generation, __ATOMIC_RELAXED);
  if (a->comm != comm || a->rank != rank || a->generation != current) {
    *a = (struct answer){comm, current, rank, translate(comm, rank), true};
  }
  int translated = a->translated;
  __atomic_clear(&a->busy, __ATOMIC_RELEASE);
  return translated;
}

void count_message(const struct call *c, int peer, uint64_t bytes) {
  add_amount(c, BYTES_SENT, bytes);
  if (!c->node || peer < 0 || peer >= ranks) return;
  __atomic_fetch_add(&traffic[peer].messages, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&traffic[peer].bytes, bytes, __ATOMIC_RELAXED);
}

/* A program may create topologies in every step. */
static bool is_worth_noting(const struct grid_place *grid) {
  enum { MAX_TOPOLOGIES = 64 };
  int noted = 0;
  for (const struct note *n = at(segment->notes); n != at(0); n = at(n->previous)) {
    if (n->kind != NOTE_TOPOLOGY || ((struct grid_place *)at(n->value))->thread) continue;
    if (++noted == MAX_TOPOLOGIES || !memcmp(at(n->value), grid, sizeof *grid)) return false;
  }
  return true;
}

void mpi_cart_create(struct call *c) {
  if (!forward(c)) return;
  word comm = handle_at(*c->last, 0);
  if (comm == mpi.comm_null) return;
  trace_communicator(c, comm);
  struct grid_place grid = {.dimensions = ask(mpi.Cartdim_get, comm)};
  if (grid.dimensions < 1 || grid.dimensions > MAX_DIMENSIONS) return;
  grid.origin = ask(mpi.Comm_size, comm) < ranks ? world_rank(comm, 0) : NO_RANK;
  mpi.Cart_get(comm, grid.dimensions, grid.sizes, grid.periodic, grid.coordinates);
  if (is_worth_noting(&grid)) add_record(NOTE_TOPOLOGY, &grid, sizeof grid);
}
