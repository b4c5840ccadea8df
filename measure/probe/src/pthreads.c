/* Makes the program's own POSIX threads locations from their start. Any other thread becomes one only if it runs code
 * that is measured. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>

#include "omp_probe.h"
#include "sampling.h"

static const char *const mpi_libraries[] = {"libmpi.", "libmpich", "libmpi_", NULL};
/* What MPI is built on, which may start threads outside of any MPI call. */
static const char *const mpi_supports[] = {
    "libopen-pal", "libopen-rte", "libprrte", "libpmi", "libslurm", "libucs.", "libucp.", "libuct.", "libfabric",
    "libpsm", "mca_", NULL,
};

struct start {
  void *(*routine)(void *), *argument;
  uint32_t sequence; /* links its creation, its start and the wait for it in a trace; 0 for none */
};

static __typeof__(&pthread_create) real_create;
static __typeof__(&pthread_join) real_join;
static place create_region, join_region;

static void look_up(void) {
  if (likely(__atomic_load_n(&real_create, __ATOMIC_ACQUIRE))) return;
  real_join = dlsym(RTLD_NEXT, "pthread_join");
  publish(real_create, dlsym(RTLD_NEXT, "pthread_create"));
}

/* The tools that a script runs have threads too, so a process must have shown in some way that it is meant. */
static bool is_program(void) {
  if (switched_off || is_launcher()) return false;
  return segment || setting("CUBIST_SAMPLE") || library_named(mpi_libraries).order;
}

static bool in_runtime(uint64_t address) {
  const char *path = library_at(address).path;
  return is_named(path, openmp_runtimes) || is_named(path, mpi_libraries) || is_named(path, mpi_supports);
}

static bool is_own_call(uint64_t slot) {
  return !(self && self->muted) && is_program() && !in_runtime(*(uint64_t *)slot);
}

/* A thread that is no location stays none for such a call. */
static struct node *enter_call(uint64_t slot, place *region, const char *name, const char *role) {
  if (!self) return NULL;
  if (!*region) *region = define_region(name, "PTHREAD", 0, "pthread", role);
  return enter_region(self, slot, 0, *region);
}

static void trace_thread(enum record_kind kind, uint32_t sequence, int64_t time) {
  if (sequence && self && is_traced(self)) trace_record(self, kind, 0, time, (struct record){.id = sequence});
}

/* The routine's node is closed with all others when the thread ends, in whichever way. */
static void *run(void *memory) {
  struct start start = *(struct start *)memory;
  munmap(memory, sizeof start);
  struct thread *t = this_thread();
  if (t && !t->muted && start.sequence) {
    handle_for(HANDLE_THREAD, pthread_self())->id = start.sequence;
    trace_thread(RECORD_THREAD_BEGIN, start.sequence, now());
  }
  if (t && !t->muted) open_node(t, child_of(t, t->current, NODE_START, (uint64_t)start.routine, 0), UINT64_MAX, now());
  return start.routine(start.argument);
}

EXPORT int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                          void *argument) {
  look_up();
  bool own = is_own_call(RETURN_SLOT) && !in_runtime((uint64_t)routine);
  struct start *start = own ? private_memory(sizeof *start) : NULL;
  if (!start) return real_create(thread, attributes, routine, argument);
  struct node *n = enter_call(RETURN_SLOT, &create_region, "pthread_create", "thread create");
  static uint32_t created;
  uint32_t sequence = n && is_traced(self) ? __atomic_add_fetch(&created, 1, __ATOMIC_RELAXED) : 0;
  *start = (struct start){routine, argument, sequence};
  int failure = real_create(thread, attributes, run, start);
  if (failure) munmap(start, sizeof *start);
  else if (n) trace_thread(RECORD_THREAD_CREATE, sequence, n->entered);
  leave_region(self, n);
  return failure;
}

EXPORT int pthread_join(pthread_t thread, void **result) {
  look_up();
  struct node *n = NULL;
  if (is_own_call(RETURN_SLOT)) n = enter_call(RETURN_SLOT, &join_region, "pthread_join", "thread wait");
  int failure = real_join(thread, result);
  if (n && !failure && is_traced(self)) {
    uint32_t sequence = __atomic_exchange_n(&handle_for(HANDLE_THREAD, thread)->id, 0, __ATOMIC_RELAXED);
    trace_thread(RECORD_THREAD_WAIT, sequence, now());
  }
  leave_region(self, n);
  return failure;
}
