/* Wrappers for libgomp, which has no interface for tools. gcc's code may run on libomp too, which then reports the
 * constructs through OMPT. The wrappers leave all to that but the waits, whose kinds libomp mixes up for gcc. */
#include "omp_probe.h"

typedef void outlined(void *data);

#define SPREAD(...) __VA_ARGS__

/* Parallel regions */

/* The closing barrier is no call: it is what follows the body. */
static void end_body(struct thread *t, struct node *region) {
  if (unlikely(region->ticks >= 0)) return; /* the end of an outer user region has closed it */
  int64_t time = now();
  while (unlikely(t->current != region && t->current != t->base)) close_through(t, t->current, time);
  enter_inner(t, IMPLICIT_BARRIER, time);
}

/* Runs on each thread in place of the region's body. */
static void run_body(void *first_word) {
  struct team *team = (struct team *)((char *)first_word - offsetof(struct team, first_word));
  const struct binding *b = last_binding = team->binding;
  int number = b->thread_number();
  if (number == 0) start_master(team, b->team_size());
  struct node *n = number == 0 ? team->node : start_worker(team, number, b->team_size());
  if (likely(n)) n->boundary = RETURN_SLOT;
  if (n && team->shared != PARALLEL) enter_inner(self, team->shared, n->entered);
  team->body(team->data);
  if (likely(n && self)) end_body(self, n);
}

/* Puts run_body and its argument in the place of a body and its data, unless it returns null. */
INLINE struct team *begin_parallel(const struct binding *b, enum construct shared, uint64_t slot, outlined **body,
                                   void **data) {
  struct thread *t = recorder(b);
  struct team *team = fork_team(t, (struct site){site_at(t, slot).slot, (uint64_t)*body});
  if (unlikely(!team)) return NULL;
  update(team->binding, b);
  update(team->shared, shared);
  update(team->body, *body);
  update(team->data, *data);
  *body = run_body;
  *data = &team->first_word;
  return team;
}

INLINE void end_parallel(struct team *team) {
  if (likely(team && self)) join_team(self, team);
}

/* The body's address says best which library calls, since this call too may have been a jump. */
#define PARALLEL_WRAPPER(name, shared, parameters, arguments) \
  EXPORT void GOMP_##name(outlined *body, void *data, SPREAD parameters) { \
    const struct binding *b = binding_of((uint64_t)body); \
    struct team *team = begin_parallel(b, shared, RETURN_SLOT, &body, &data); \
    ((__typeof__(&GOMP_##name))b->name)(body, data, SPREAD arguments); \
    end_parallel(team); \
  }

#define LOOP_WRAPPER(schedule) \
  PARALLEL_WRAPPER(parallel_loop_##schedule, LOOP, (unsigned threads, long from, long to, long step, unsigned flags), \
                   (threads, from, to, step, flags))
#define CHUNKED_LOOP_WRAPPER(schedule) \
  PARALLEL_WRAPPER(parallel_loop_##schedule, LOOP, \
                   (unsigned threads, long from, long to, long step, long chunk, unsigned flags), \
                   (threads, from, to, step, chunk, flags))

PARALLEL_WRAPPER(parallel, PARALLEL, (unsigned threads, unsigned flags), (threads, flags))
PARALLEL_WRAPPER(parallel_sections, SECTIONS, (unsigned threads, unsigned count, unsigned flags),
                 (threads, count, flags))
LOOP_WRAPPER(runtime)
LOOP_WRAPPER(nonmonotonic_runtime)
LOOP_WRAPPER(maybe_nonmonotonic_runtime)
CHUNKED_LOOP_WRAPPER(static)
CHUNKED_LOOP_WRAPPER(dynamic)
CHUNKED_LOOP_WRAPPER(guided)
CHUNKED_LOOP_WRAPPER(nonmonotonic_dynamic)
CHUNKED_LOOP_WRAPPER(nonmonotonic_guided)

/* Here libgomp finds the reductions through the first word of the data. */
EXPORT unsigned GOMP_parallel_reductions(outlined *body, void *data, unsigned threads, unsigned flags) {
  const struct binding *b = binding_of((uint64_t)body);
  struct team *team = begin_parallel(b, PARALLEL, RETURN_SLOT, &body, &data);
  if (team) team->first_word = *(void **)team->data;
  unsigned size = ((__typeof__(&GOMP_parallel_reductions))b->parallel_reductions)(body, data, threads, flags);
  end_parallel(team);
  return size;
}

/* Before gcc 4.9, the master called the body itself, between two calls of the runtime. */
#define START_WRAPPER(name, parameters, arguments) \
  EXPORT void GOMP_##name(outlined *body, void *data, SPREAD parameters) { \
    const struct binding *b = binding_of((uint64_t)body); \
    struct team *team = begin_parallel(b, PARALLEL, RETURN_SLOT, &body, &data); \
    ((__typeof__(&GOMP_##name))b->name)(body, data, SPREAD arguments); \
    if (team) start_master(team, b->team_size()); \
  }

#define CHUNKED_START_WRAPPER(schedule) \
  START_WRAPPER(parallel_loop_##schedule##_start, (unsigned threads, long from, long to, long step, long chunk), \
                (threads, from, to, step, chunk))

START_WRAPPER(parallel_start, (unsigned threads), (threads))
START_WRAPPER(parallel_sections_start, (unsigned threads, unsigned count), (threads, count))
START_WRAPPER(parallel_loop_runtime_start, (unsigned threads, long from, long to, long step), (threads, from, to, step))
CHUNKED_START_WRAPPER(static)
CHUNKED_START_WRAPPER(dynamic)
CHUNKED_START_WRAPPER(guided)

EXPORT void GOMP_parallel_end(void) {
  const struct binding *b = binding_of(CALLER);
  struct team *team = self && !b->has_ompt ? state_of(self)->team : NULL;
  if (team && team->node) end_body(self, team->node);
  ((__typeof__(&GOMP_parallel_end))b->parallel_end)();
  end_parallel(team);
}

/* Synchronization. These take at most one word and return at most one, so one type fits all. */

typedef uint64_t simple_call(void *argument);

#define WAIT_WRAPPER(name, construct) WAIT_AFTER_WRAPPER(name, construct, CONSTRUCTS)
#define WAIT_AFTER_WRAPPER(name, construct, ended) \
  EXPORT uint64_t GOMP_##name(void *argument) { \
    const struct binding *b = binding_of(CALLER); \
    struct thread *t = unlikely(b->has_ompt) ? self : this_thread(); \
    if (ended != CONSTRUCTS) leave_construct(t, ended); \
    struct node *n = enter_construct(t, construct, site_at(t, RETURN_SLOT)); \
    uint64_t result = ((simple_call *)b->name)(argument); \
    leave_region(t, n); \
    return result; \
  }

WAIT_WRAPPER(barrier, BARRIER)
WAIT_WRAPPER(barrier_cancel, BARRIER)
WAIT_AFTER_WRAPPER(loop_end, IMPLICIT_BARRIER, LOOP)
WAIT_AFTER_WRAPPER(loop_end_cancel, IMPLICIT_BARRIER, LOOP)
WAIT_AFTER_WRAPPER(sections_end, IMPLICIT_BARRIER, SECTIONS)
WAIT_AFTER_WRAPPER(sections_end_cancel, IMPLICIT_BARRIER, SECTIONS)
WAIT_WRAPPER(single_copy_start, IMPLICIT_BARRIER)
WAIT_WRAPPER(single_copy_end, IMPLICIT_BARRIER)
WAIT_WRAPPER(taskwait, TASKWAIT)
WAIT_WRAPPER(taskwait_depend, TASKWAIT)
WAIT_WRAPPER(taskgroup_end, TASKGROUP)

/* A block ends before the next thread is let in, which may take this one's core. */
#define BLOCK_WRAPPERS(name, construct, lock) \
  EXPORT void GOMP_##name##_start(void *argument) { \
    const struct binding *b = binding_of(CALLER); \
    struct thread *t = recorder(b); \
    struct node *n = enter_construct(t, construct, site_at(t, RETURN_SLOT)); \
    ((simple_call *)b->name##_start)(argument); \
    if (likely(n)) enter_block(t, construct, lock); \
  } \
  EXPORT void GOMP_##name##_end(void *argument) { \
    const struct binding *b = binding_of(CALLER); \
    if (likely(!b->has_ompt)) leave_construct(self, construct); \
    ((simple_call *)b->name##_end)(argument); \
  }

BLOCK_WRAPPERS(critical, CRITICAL, (uint64_t)b->critical_start)
BLOCK_WRAPPERS(critical_name, CRITICAL, (uint64_t)argument)
BLOCK_WRAPPERS(ordered, ORDERED, 0)

/* Tasks. libgomp copies a task's data and writes into it, so only the function can be replaced. Each body gets a stub
 * of its own, which passes its index to run_task. */

#define STUB_BITS 11
#define STUB_BYTES 16
#define TEXT(x) #x
#define TEXT_OF(x) TEXT(x)

static outlined *task_bodies[1 << STUB_BITS];

__attribute__((visibility("hidden"))) extern const char task_stubs[];

__asm__(".pushsection .text\n"
        ".balign " TEXT_OF(STUB_BYTES) "\n"
        "task_stubs:\n"
        ".cfi_startproc\n"
        ".set stub, 0\n"
        ".rept 1 << " TEXT_OF(STUB_BITS) "\n"
        "  endbr64\n"
        "  movl $stub, %esi\n"
        "  jmp run_task\n"
        "  .balign " TEXT_OF(STUB_BYTES) "\n"
        "  .set stub, stub + 1\n"
        ".endr\n"
        ".cfi_endproc\n"
        ".popsection");

__attribute__((used)) static void run_task(void *data, unsigned stub) {
  outlined *body = task_bodies[stub];
  const void *task = __builtin_dwarf_cfa();
  struct thread *t = self;
  struct node *n = t ? enter_task(t, task, (struct site){0, (uint64_t)body}) : NULL;
  if (likely(n)) n->boundary = RETURN_SLOT;
  body(data);
  if (likely(self)) leave_task(self, task);
}

/* Returns the body itself when all stubs are taken. */
static outlined *stub_for(outlined *body) {
  unsigned first = (uint64_t)body * 0x9e3779b97f4a7c15 >> (64 - STUB_BITS);
  for (unsigned i = 0; i < 1 << STUB_BITS; i++) {
    unsigned stub = (first + i) % (1 << STUB_BITS);
    outlined *owner = __atomic_load_n(&task_bodies[stub], __ATOMIC_ACQUIRE);
    if (!owner) owner = __sync_val_compare_and_swap(&task_bodies[stub], NULL, body);
    if (!owner || owner == body) return (outlined *)(task_stubs + stub * STUB_BYTES);
  }
  segment->full = 1;
  return body;
}

/* Older compilers pass fewer arguments, and their flags tell libgomp not to look at the rest. */
#define TASK_WRAPPER(name, construct, parameters, arguments) \
  EXPORT void GOMP_##name(outlined *body, void *data, void *copy, long size, long alignment, SPREAD parameters) { \
    const struct binding *b = binding_of((uint64_t)body); \
    struct thread *t = recorder(b); \
    struct node *n = enter_construct(t, construct, (struct site){site_at(t, RETURN_SLOT).slot, (uint64_t)body}); \
    ((__typeof__(&GOMP_##name))b->name)(t ? stub_for(body) : body, data, copy, size, alignment, SPREAD arguments); \
    leave_region(t, n); \
  }

enum { NO_TASKGROUP = 1 << 11 };

TASK_WRAPPER(task, CREATE_TASK, (bool deferrable, unsigned flags, void **depend, int priority, void *detach),
             (deferrable, flags, depend, priority, detach))

/* A task loop waits for its tasks within the same call. */
#define TASKLOOP_WRAPPER(name) \
  TASK_WRAPPER(name, flags & NO_TASKGROUP ? CREATE_TASK : TASKGROUP, \
               (unsigned flags, uint64_t tasks, int priority, uint64_t start, uint64_t end, uint64_t step), \
               (flags, tasks, priority, start, end, step))

TASKLOOP_WRAPPER(taskloop)
TASKLOOP_WRAPPER(taskloop_ull)
