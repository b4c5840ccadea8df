/* Numbers the communicators and groups of a traced process.
 *
 * The ranks exchange nothing for that. Each tells its collector the parent and the members of what it creates, and the
 * n-th communicator that agrees in those is the same one on all of them. */
#include <string.h>
#include <sys/mman.h>

#include "mpi_probe.h"

enum { UNTRACEABLE = UINT32_MAX }; /* it has members from another world */

static place store_group(const int32_t *group) {
  uint64_t hash = 0;
  bool is_world = group[0] == segment->ranks;
  for (int i = 0; i <= group[0]; i++) {
    if (group[i] < 0) return UNTRACEABLE;
    is_world = is_world && (!i || group[i] == i - 1);
    hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15 + group[i] + 1;
  }
  if (is_world) return 0;
  size_t bytes = (1 + group[0]) * sizeof *group;
  struct handle *known = handle_for(HANDLE_GROUP, hash);
  place stored = __atomic_load_n(&known->id, __ATOMIC_ACQUIRE);
  if (stored && *(int32_t *)at(stored) == group[0] && !memcmp(at(stored), group, bytes)) return stored;
  if (!(stored = allocate(bytes))) return UNTRACEABLE;
  memcpy(at(stored), group, bytes);
  publish(known->id, stored);
  return stored;
}

bool describe_group(word group, place *described) {
  int size = ask(mpi.Group_size, group);
  size_t bytes = (1 + 2 * size) * sizeof(int32_t);
  int32_t *memory = private_memory(bytes), *own = memory + 1 + size;
  if (!memory) return false;
  word world = 0;
  memory[0] = size;
  for (int i = 0; i < size; i++) own[i] = i;
  mpi.Comm_group(mpi.comm_world, &world);
  mpi.Group_translate_ranks(group, size, own, world, memory + 1);
  mpi.Group_free((word)&world);
  *described = store_group(memory);
  munmap(memory, bytes);
  return *described != UNTRACEABLE;
}

static bool describe_side(mpi_code query, word comm, place *described) {
  word group = 0;
  query(comm, &group);
  bool known = describe_group(group, described);
  mpi.Group_free((word)&group);
  return known;
}

/* Gives a communicator the members of a model, which is the communicator itself unless it is a copy. */
static uint32_t define(word comm, word model, uint32_t parent) {
  static uint32_t count = WORLD;
  place group = 0, remote = 0;
  bool inter = ask(mpi.Comm_test_inter, model);
  bool known = model == mpi.comm_world || (describe_side(mpi.Comm_group, model, &group) &&
                                           (!inter || describe_side(mpi.Comm_remote_group, model, &remote)));
  uint32_t id = known ? __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) : UNTRACEABLE;
  struct record definition = {.scope = id, .id = parent, .bytes = group, .received = remote};
  if (known) trace_record(self, RECORD_COMMUNICATOR, inter, self->last_time, definition);
  return handle_for(HANDLE_COMMUNICATOR, comm)->id = id;
}

uint32_t scope_of_other(word comm) {
  uint32_t id = handle_for(HANDLE_COMMUNICATOR, comm)->id;
  if (!id) id = define(comm, comm, 0); /* such as MPI_COMM_SELF */
  return id == UNTRACEABLE ? 0 : id;
}

void trace_communicator(const struct call *c, word comm) {
  if (c->traced && comm != mpi.comm_null) define(comm, comm, scope_id(c->args[0]));
}

void mpi_comm_create(struct call *c) {
  if (forward(c)) trace_communicator(c, handle_at(*c->last, 0));
}

/* The copy may not be asked about before its request has completed. */
void mpi_comm_idup(struct call *c) {
  if (forward(c) && c->traced) define(handle_at(c->last[-1], 0), handle_of(c->args[0]), scope_id(c->args[0]));
}

/* For those whose members share no parent. */
void mpi_comm_join(struct call *c) {
  word comm = forward(c) && c->traced ? handle_at(*c->last, 0) : mpi.comm_null;
  if (comm != mpi.comm_null) define(comm, comm, 0);
}

void mpi_comm_free(struct call *c) {
  if (c->traced && c->args[0]) handle_for(HANDLE_COMMUNICATOR, handle_at(c->args[0], 0))->id = 0;
  forward(c);
}
