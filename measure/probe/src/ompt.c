/* The probe as a tool of OMPT, the interface through which libomp reports its constructs. The few types and numbers
 * that it needs are those of the OpenMP standard, whose header gcc does not have. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <unwind.h>

#include "omp_probe.h"

typedef union {
  uint64_t value;
  void *pointer;
} ompt_data;

struct ompt_tool {
  int (*initialize)(void *(*lookup)(const char *name), int device, ompt_data *data);
  void (*finalize)(ompt_data *data);
  ompt_data data;
};

enum {
  ON_PARALLEL_BEGIN = 3,
  ON_PARALLEL_END = 4,
  ON_TASK_CREATE = 5,
  ON_TASK_SCHEDULE = 6,
  ON_IMPLICIT_TASK = 7,
  ON_SYNC_REGION_WAIT = 16,
  ON_MUTEX_RELEASED = 17,
  ON_WORK = 20,
  ON_MASKED = 21,
  ON_MUTEX_ACQUIRE = 26,
  ON_MUTEX_ACQUIRED = 27,
};
enum { SCOPE_BEGIN = 1 };
enum { SYNC_BARRIER = 1, SYNC_EXPLICIT_BARRIER = 3, SYNC_TASKWAIT = 5, SYNC_TASKGROUP = 6 };
enum { WORK_LOOP = 1, WORK_SECTIONS, WORK_SINGLE_CHOSEN, WORK_SINGLE_OTHER, WORK_WORKSHARE };
enum { FIRST_SCHEDULED_LOOP = 10, LAST_SCHEDULED_LOOP = 13 };
enum { MUTEX_CRITICAL = 5, MUTEX_ORDERED = 7 };
enum { EXPLICIT_TASK = 4 };
enum { TASK_COMPLETE = 1, TASK_YIELD = 2, TASK_CANCEL = 3, TASK_DETACH = 4, TASK_SWITCH = 7 };

/* An explicit task's data is its construct's address with these marks. A master's implicit task holds its team. */
static const uint64_t is_explicit = 1ULL << 63, has_started = 1ULL << 62;

static struct library runtime;

/* Finding where the program has called the runtime. The address that OMPT gives is often null or the runtime's own, and
 * does not say where on the stack it lies, so it only serves to remember what unwinding has found. */

enum { SITE_BITS = 10 };

struct known_site {
  struct node *open;
  uint64_t callback_slot, hint;
  struct site site;
};

struct search {
  uint64_t boundary;
  struct site site;
};

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *argument) {
  struct search *s = argument;
  uint64_t slot = _Unwind_GetCFA(context) - 8, address = _Unwind_GetIP(context);
  if (slot >= s->boundary || !address) return _URC_END_OF_STACK;
  if (in_probe(address) || (address >= runtime.start && address < runtime.end)) return _URC_NO_REASON;
  s->site = (struct site){slot, address};
  return _URC_END_OF_STACK;
}

__attribute__((noinline)) static struct site search_site(struct node *open) {
  /* What is open may be a function that an exception has left, so only a region's boundary can be trusted. */
  struct search s = {open->kind == NODE_REGION ? open->boundary : UINT64_MAX, {0, open->address}};
  int error = errno;
  _Unwind_Backtrace(step, &s);
  errno = error;
  return s.site;
}

INLINE struct site find_site(struct thread *t, const void *code) {
  struct openmp_state *s = state_of(t);
  if (unlikely(!s->sites)) s->sites = private_memory(sizeof *s->sites << SITE_BITS);
  if (unlikely(!s->sites)) return search_site(t->current);
  uint64_t slot = RETURN_SLOT, hint = (uint64_t)code + ((uint64_t)__builtin_return_address(0) << 20);
  uint64_t key = hint + (slot << 7) + (uint64_t)t->current;
  struct known_site *k = &s->sites[key * 0x9e3779b97f4a7c15 >> (64 - SITE_BITS)];
  bool same = k->open == t->current && k->callback_slot == slot && k->hint == hint;
  if (unlikely(!same || (k->site.slot && *(uint64_t *)k->site.slot != k->site.address))) {
    *k = (struct known_site){t->current, slot, hint, search_site(t->current)};
  }
  return k->site;
}

/* The callbacks */

static void parallel_begin(ompt_data *task, const void *frame, ompt_data *parallel, unsigned size, int flags,
                           const void *code) {
  (void)task, (void)frame, (void)size, (void)flags;
  struct thread *t = this_thread();
  parallel->pointer = t ? fork_team(t, find_site(t, code)) : NULL;
}

static void join_if_innermost(struct team *team) {
  if (team && self && state_of(self)->team == team) join_team(self, team);
}

static void parallel_end(ompt_data *parallel, ompt_data *task, int flags, const void *code) {
  (void)task, (void)flags, (void)code;
  if (parallel) join_if_innermost(parallel->pointer);
}

/* The master joins here already, because by the region's end its workers may belong to another team. */
static void implicit_task(int endpoint, ompt_data *parallel, ompt_data *task, unsigned size, unsigned number,
                          int flags) {
  (void)flags; /* a league of teams counts as a team */
  if (!task || switched_off) return;
  if (endpoint != SCOPE_BEGIN) return join_if_innermost(task->pointer);
  struct team *team = parallel ? parallel->pointer : NULL;
  task->pointer = number == 0 ? team : NULL;
  if (!team) return;
  if (number == 0) return start_master(team, size);
  struct node *n = start_worker(team, number, size);
  /* Beyond the runtime's frames lies only the start of the thread. */
  if (n) n->boundary = find_site(self, NULL).slot ?: UINT64_MAX;
}

static const void *identity(ompt_data *task) { return task && task->value & is_explicit ? task : NULL; }

static enum construct construct_of_wait(int kind) {
  if (kind == SYNC_BARRIER || kind == SYNC_EXPLICIT_BARRIER) return BARRIER;
  return kind == SYNC_TASKWAIT ? TASKWAIT : kind == SYNC_TASKGROUP ? TASKGROUP : IMPLICIT_BARRIER;
}

/* A wait that is open with none of the program's frames inside is this one, which gomp.c has recorded. */
static bool is_wait(const struct node *n) {
  const place *regions = construct_regions;
  return n->region && (n->region == regions[BARRIER] || n->region == regions[IMPLICIT_BARRIER] ||
                       n->region == regions[TASKWAIT] || n->region == regions[TASKGROUP]);
}

static void sync_region_wait(int kind, int endpoint, ompt_data *parallel, ompt_data *task, const void *code) {
  (void)parallel;
  struct thread *t = self;
  if (unlikely(!t || t->stopped)) return;
  if (endpoint == SCOPE_BEGIN) {
    /* A loop that is cancelled reports no end, and no barrier lies inside one. */
    if (unlikely(t->current->region == construct_regions[LOOP]) && kind < SYNC_TASKWAIT) leave_construct(t, LOOP);
    struct site site = find_site(t, code);
    if (likely(site.slot || !is_wait(t->current))) enter_construct(t, construct_of_wait(kind), site);
    return;
  }
  if (unlikely(state_of(t)->task_frames)) return_to_task(t, identity(task));
  leave_construct(t, construct_of_wait(kind));
}

static enum construct construct_of_work(int kind) {
  if (kind == WORK_LOOP || (kind >= FIRST_SCHEDULED_LOOP && kind <= LAST_SCHEDULED_LOOP)) return LOOP;
  if (kind == WORK_SINGLE_CHOSEN || kind == WORK_SINGLE_OTHER) return starts_endless_single ? CONSTRUCTS : SINGLE;
  return kind == WORK_SECTIONS ? SECTIONS : kind == WORK_WORKSHARE ? WORKSHARE : CONSTRUCTS;
}

static void work(int kind, int endpoint, ompt_data *parallel, ompt_data *task, uint64_t count, const void *code) {
  (void)parallel, (void)task, (void)count;
  struct thread *t = self;
  enum construct construct = construct_of_work(kind);
  if (!t || t->stopped || construct == CONSTRUCTS) return;
  if (endpoint != SCOPE_BEGIN) return leave_construct(t, construct);
  struct node *n = enter_scope(t, construct, find_site(t, code));
  if (n && kind == WORK_SINGLE_CHOSEN) enter_inner(t, SINGLE_BLOCK, n->entered);
}

static void masked(int endpoint, ompt_data *parallel, ompt_data *task, const void *code) {
  (void)parallel, (void)task;
  if (endpoint != SCOPE_BEGIN) leave_construct(self, MASTER);
  else if (self) enter_scope(self, MASTER, find_site(self, code));
}

static void task_create(ompt_data *parent, const void *frame, ompt_data *task, int flags, int dependent,
                        const void *code) {
  (void)parent, (void)frame, (void)dependent;
  struct thread *t = flags & EXPLICIT_TASK ? this_thread() : NULL;
  if (!t) return;
  struct site site = find_site(t, code);
  task->value = site.address | is_explicit;
  leave_region(t, enter_construct(t, CREATE_TASK, site));
}

/* An untied task runs in parts, and not every part reports its end. So each switch is trusted for where it leads. */
static void task_schedule(ompt_data *prior, int status, ompt_data *next) {
  struct thread *t = self;
  if (!t || t->stopped) return;
  bool switches = status == TASK_SWITCH || status == TASK_YIELD;
  if (!switches && status != TASK_COMPLETE && status != TASK_CANCEL && status != TASK_DETACH) return;
  bool resumes = identity(next) && next->value & has_started;
  if (!switches || !identity(next) || (resumes && is_running(t, next))) return return_to_task(t, identity(next));
  return_to_task(t, identity(prior));
  uint64_t address = next->value & ~(is_explicit | has_started);
  next->value |= has_started;
  struct node *n = enter_task(t, next, (struct site){find_site(t, (void *)address).slot, address});
  if (n && resumes) n->visits--;
}

static enum construct construct_of_mutex(int kind) { return kind == MUTEX_CRITICAL ? CRITICAL : ORDERED; }

static bool is_construct(int mutex) { return mutex == MUTEX_CRITICAL || mutex == MUTEX_ORDERED; }

static void mutex_acquire(int kind, unsigned hint, unsigned implementation, uint64_t mutex, const void *code) {
  (void)hint, (void)implementation, (void)mutex;
  struct thread *t = is_construct(kind) ? this_thread() : NULL;
  if (t) enter_construct(t, construct_of_mutex(kind), find_site(t, code));
}

static void mutex_acquired(int kind, uint64_t mutex, const void *code) {
  (void)code;
  if (is_construct(kind)) enter_block(self, construct_of_mutex(kind), mutex);
}

static void mutex_released(int kind, uint64_t mutex, const void *code) {
  (void)mutex, (void)code;
  if (is_construct(kind)) leave_construct(self, construct_of_mutex(kind));
}

/* Starting */

static int initialize(void *(*lookup)(const char *name), int device, ompt_data *data) {
  (void)device, (void)data;
  int (*set_callback)(int event, void *callback) = lookup("ompt_set_callback");
  if (!set_callback) return 0;
  runtime = library_at((uint64_t)lookup);
  set_callback(ON_PARALLEL_BEGIN, parallel_begin);
  set_callback(ON_PARALLEL_END, parallel_end);
  set_callback(ON_IMPLICIT_TASK, implicit_task);
  set_callback(ON_SYNC_REGION_WAIT, sync_region_wait);
  set_callback(ON_WORK, work);
  set_callback(ON_MASKED, masked);
  set_callback(ON_TASK_CREATE, task_create);
  set_callback(ON_TASK_SCHEDULE, task_schedule);
  set_callback(ON_MUTEX_ACQUIRE, mutex_acquire);
  set_callback(ON_MUTEX_ACQUIRED, mutex_acquired);
  set_callback(ON_MUTEX_RELEASED, mutex_released);
  return 1;
}

static void finalize(ompt_data *data) { (void)data; }

/* The runtime takes one tool only. One that the user has chosen comes first, as does ThreadSanitizer's. */
EXPORT struct ompt_tool *ompt_start_tool(unsigned version, const char *runtime_name) {
  static struct ompt_tool probe = {initialize, finalize, {0}};
  int error = errno;
  __typeof__(&ompt_start_tool) start_next = dlsym(RTLD_NEXT, "ompt_start_tool");
  bool sanitized = dlsym(RTLD_DEFAULT, "__tsan_init");
  dlerror();
  struct ompt_tool *tool = start_next ? start_next(version, runtime_name) : NULL;
  const char *libraries = setting("OMP_TOOL_LIBRARIES");
  if (!tool && !sanitized && !(libraries && *libraries)) tool = &probe;
  if (tool != &probe && this_thread()) {
    add_note(NOTE_WARNING, "Another tool uses OMPT, so of OpenMP only the lock routines were measured.", 0);
  }
  errno = error;
  return tool;
}
