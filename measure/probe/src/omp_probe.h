/* What the measurement of OpenMP shares between its two sources: wrappers for libgomp, and OMPT for libomp. */
#ifndef CUBIST_OMP_PROBE_H
#define CUBIST_OMP_PROBE_H

#include "probe.h"

#pragma GCC visibility push(hidden)

#define LOCK_ROUTINES(X) \
  X(init_lock) X(destroy_lock) X(set_lock) X(unset_lock) X(test_lock) \
  X(init_nest_lock) X(destroy_nest_lock) X(set_nest_lock) X(unset_nest_lock) X(test_nest_lock)

/* The functions of libgomp that the probe wraps, without their prefix. */
#define GOMP_FUNCTIONS(X) \
  X(parallel) X(parallel_reductions) X(parallel_sections) \
  X(parallel_loop_static) X(parallel_loop_dynamic) X(parallel_loop_guided) X(parallel_loop_runtime) \
  X(parallel_loop_nonmonotonic_dynamic) X(parallel_loop_nonmonotonic_guided) \
  X(parallel_loop_nonmonotonic_runtime) X(parallel_loop_maybe_nonmonotonic_runtime) \
  X(parallel_start) X(parallel_end) X(parallel_sections_start) X(parallel_loop_static_start) \
  X(parallel_loop_dynamic_start) X(parallel_loop_guided_start) X(parallel_loop_runtime_start) \
  X(barrier) X(barrier_cancel) X(loop_end) X(loop_end_cancel) X(sections_end) X(sections_end_cancel) \
  X(loop_end_nowait) X(sections_end_nowait) X(single_start) X(single_copy_start) X(single_copy_end) \
  X(critical_start) X(critical_end) X(critical_name_start) X(critical_name_end) X(ordered_start) X(ordered_end) \
  X(task) X(taskloop) X(taskloop_ull) X(taskwait) X(taskwait_depend) X(taskgroup_end) \
  LOOP_STARTS(X) X(sections_start) X(sections2_start)

#define SCHEDULES(X, kind) X(kind##_start) X(kind##_static_start) X(kind##_dynamic_start) X(kind##_guided_start) \
  X(kind##_runtime_start)
#define LOOP_STARTS_OF(X, loop) \
  SCHEDULES(X, loop) SCHEDULES(X, loop##_ordered) SCHEDULES(X, loop##_doacross) \
  X(loop##_nonmonotonic_dynamic_start) X(loop##_nonmonotonic_guided_start) X(loop##_nonmonotonic_runtime_start) \
  X(loop##_maybe_nonmonotonic_runtime_start)
#define LOOP_STARTS(X) LOOP_STARTS_OF(X, loop) LOOP_STARTS_OF(X, loop_ull)

/* omp_runtime.c */

/* A loaded program or library, by the one of its segments that was asked for. */
struct library {
  uint64_t start, end;
  const char *path; /* empty for the program */
  unsigned order;   /* of loading, from 1; 0 if there is no such library */
};

enum lock_version { GNU_LOCKS, LLVM_LOCKS, LOCK_VERSIONS };

/* The functions that one library's calls would have reached without the probe. */
struct binding {
  uint64_t start, end; /* of the calling code */
  struct binding *next;
  bool has_ompt; /* whether they are libomp's, which reports its constructs itself */
  int (*thread_number)(void), (*team_size)(void);
#define X(name) void *name;
  GOMP_FUNCTIONS(X)
#undef X
#define X(name) void *name, *name##_;
  struct {
    LOCK_ROUTINES(X)
  } locks[LOCK_VERSIONS];
#undef X
};

extern __thread const struct binding *last_binding;
extern const char __ehdr_start[], _end[]; /* the linker puts these around the probe */

struct library library_at(uint64_t address);
/* Returns the first library whose file name starts with one of some words, which a null ends. */
struct library library_named(const char *const *prefixes);
bool is_named(const char *path, const char *const *prefixes);
extern const char *const openmp_runtimes[];
const struct binding *find_binding(uint64_t caller);

INLINE bool in_probe(uint64_t address) { return address >= (uint64_t)__ehdr_start && address < (uint64_t)_end; }

INLINE const struct binding *binding_of(uint64_t caller) {
  const struct binding *b = last_binding;
  return likely(b && ((caller >= b->start && caller < b->end) || in_probe(caller))) ? b : find_binding(caller);
}

#define CALLER ((uint64_t)__builtin_return_address(0))

/* Returns the thread on which a wrapper of libgomp records, or null if OMPT does that. */
INLINE struct thread *recorder(const struct binding *b) { return unlikely(b->has_ompt) ? NULL : this_thread(); }

/* omp_constructs.c */

enum construct {
  PARALLEL,
  BARRIER,
  IMPLICIT_BARRIER,
  CRITICAL,
  CRITICAL_BLOCK,
  ORDERED,
  ORDERED_BLOCK,
  CREATE_TASK,
  TASK,
  TASKWAIT,
  TASKGROUP,
  LOOP,
  SECTIONS,
  SINGLE,
  SINGLE_BLOCK,
  WORKSHARE,
  MASTER,
#define X(name) LOCK_##name,
  LOCK_ROUTINES(X)
#undef X
  CONSTRUCTS,
};

/* Where the program has called the runtime. */
struct site {
  uint64_t slot;    /* of the return address; 0 if the body of the open construct has left no frame */
  uint64_t address; /* which gives the construct its line; 0 for none */
};

/* What a location keeps beside its call tree. It passes to the next worker with the location. */
struct openmp_state {
  _Alignas(64) struct team *team; /* the innermost that it leads */
  struct team *outermost;
  struct task_frame *tasks;
  uint32_t forks; /* that have been traced */
  uint32_t task_frames, task_floor; /* those below the floor lie outside the innermost parallel region */
  struct known_site *sites;         /* private memory of ompt.c */
};

extern struct openmp_state openmp_states[MAX_THREADS];
extern place construct_regions[CONSTRUCTS];

place define_construct(enum construct construct);
/* Returns the node that it has opened, or null. */
struct node *enter_construct(struct thread *t, enum construct construct, struct site site);
/* The same for a construct whose body runs in the function that has called the runtime. */
struct node *enter_scope(struct thread *t, enum construct construct, struct site site);
/* Opens a child of the open node that lies at the same place in the source. */
void enter_inner(struct thread *t, enum construct construct, int64_t time);
/* Leaves the innermost construct of a kind within the running task. */
void leave_construct(struct thread *t, enum construct construct);
/* Enters the body of a critical or ordered construct whose wait is over. */
void enter_block(struct thread *t, enum construct construct, uint64_t lock);

INLINE struct openmp_state *state_of(struct thread *t) { return &openmp_states[t->index]; }

INLINE place region_of(enum construct construct) {
  place region = __atomic_load_n(&construct_regions[construct], __ATOMIC_ACQUIRE);
  return likely(region) ? region : define_construct(construct);
}

/* The runtime says when a construct ends, so its node takes the slot of what is open and only closes with that. */
INLINE struct node *open_construct(struct thread *t, struct node *n, uint64_t boundary, int64_t time) {
  if (likely(open_node(t, n, t->current->slot, time))) n->boundary = boundary;
  return n;
}

/* A function that ends in a call may jump instead. The wrapper then returns to whatever has called that function. */
INLINE struct site site_at(struct thread *t, uint64_t slot) {
  uint64_t address = *(uint64_t *)slot;
  return unlikely(t && in_probe(address)) ? (struct site){0, t->current->address} : (struct site){slot, address};
}

/* gomp_work.c */

/* Set while gcc's code starts a single construct, whose end no runtime learns of. */
extern __thread bool starts_endless_single;

/* omp_teams.c */

/* A parallel region that is running. Its master owns it, and uses it again for the next one at that depth. */
struct team {
  /* Workers read these, and nothing writes them unless they change: moving a cache line is what a region costs most. */
  struct node *node; /* the master's, or null if the region is not recorded */
  struct node *parent;
  uint64_t address;
  uint32_t master, fork; /* in a trace: the index of its thread, and which of that one's forks it is */
  void *first_word, (*body)(void *), *data; /* for gomp.c */
  const struct binding *binding;
  enum construct shared; /* the loop or the sections that the body consists of, or else PARALLEL */

  _Alignas(64) struct team *outer, *inner;
  uint32_t size, outer_task_floor;

  _Alignas(64) struct thread *workers[MAX_THREADS]; /* by number */
};

#define update(field, value) \
  do { \
    if (unlikely((field) != (value))) (field) = (value); \
  } while (0)

/* Returns null if nothing can be recorded. */
struct team *fork_team(struct thread *master, struct site site);
/* Starts the calling thread's part in a region. Returns its node, or null. */
struct node *start_worker(struct team *team, unsigned number, unsigned size);
/* Starts the part of the master, which has its node already. */
void start_master(struct team *team, unsigned size);
/* Ends the region on all of its threads, which must have reached its barrier. */
void join_team(struct thread *master, struct team *team);

/* omp_tasks.c */

/* A task is known by any address that no other running one has. */
struct node *enter_task(struct thread *t, const void *task, struct site site);
void leave_task(struct thread *t, const void *task);
bool is_running(struct thread *t, const void *task);
/* Leaves the tasks that run inside one, or inside the parallel region for null. */
void return_to_task(struct thread *t, const void *task);

#pragma GCC visibility pop

#endif
