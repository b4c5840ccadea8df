/* Explicit tasks, which are children of the call path that runs them.
 *
 * Recursive tasks would make a call path for nearly every task that way. So a task that starts inside another of the
 * same construct takes that one's node, and the nodes from there inwards are suspended until it ends. */
#include "omp_probe.h"

enum { MAX_TASK_FRAMES = 1 << 20 };

/* A running task, or else a node that the next task on the stack has suspended. */
struct task_frame {
  const void *task; /* null for a suspended node */
  struct node *node, *up;
  uint64_t slot, boundary;
  int64_t entered;
};

static struct node *open_twin(struct thread *t, uint64_t address, uint32_t *depth) {
  for (struct node *n = t->current; n != t->base && n->region != construct_regions[PARALLEL]; n = n->up) {
    ++*depth;
    if (n->region == construct_regions[TASK] && n->address == address && n->kind == NODE_REGION) return n;
  }
  return NULL;
}

static void suspend(struct thread *t, struct openmp_state *s, int64_t time) {
  struct node *n = t->current;
  s->tasks[s->task_frames++] = (struct task_frame){NULL, n, n->up, n->slot, n->boundary, n->entered};
  t->current = n->up;
  n->ticks += time;
  if (unlikely(t->counting)) read_counters(n);
}

static void resume(struct thread *t, const struct task_frame *f, int64_t time) {
  struct node *n = f->node;
  start_timing(t, n, time);
  n->entered = f->entered;
  n->up = f->up;
  n->slot = f->slot;
  n->boundary = f->boundary;
  __atomic_signal_fence(__ATOMIC_RELEASE);
  t->current = n;
}

static struct node *open_task(struct thread *t, struct openmp_state *s, struct site site) {
  uint32_t depth = 0;
  struct node *twin = s->task_frames > s->task_floor && !t->muted ? open_twin(t, site.address, &depth) : NULL;
  if (!twin || s->task_frames + depth >= MAX_TASK_FRAMES) return enter_construct(t, TASK, site);
  uint64_t boundary = site.slot ? site.slot : t->current->boundary;
  pin(t, t->current);
  int64_t time = now();
  while (depth--) suspend(t, s, time);
  return open_construct(t, twin, boundary, time);
}

struct node *enter_task(struct thread *t, const void *task, struct site site) {
  struct openmp_state *s = state_of(t);
  if (unlikely(!s->tasks) && !(s->tasks = private_memory(MAX_TASK_FRAMES * sizeof *s->tasks))) return NULL;
  if (unlikely(s->task_frames == MAX_TASK_FRAMES)) return NULL;
  struct node *n = open_task(t, s, site);
  s->tasks[s->task_frames++] = (struct task_frame){.task = task, .node = n};
  return n;
}

static void leave_innermost(struct thread *t, struct openmp_state *s) {
  int64_t time = now();
  struct node *n = s->tasks[--s->task_frames].node;
  if (likely(n)) close_through(t, n, time);
  while (s->task_frames && !s->tasks[s->task_frames - 1].task) resume(t, &s->tasks[--s->task_frames], time);
}

static bool is_innermost(struct openmp_state *s, const void *task) { return s->tasks[s->task_frames - 1].task == task; }

void leave_task(struct thread *t, const void *task) {
  struct openmp_state *s = state_of(t);
  if (likely(s->task_frames > s->task_floor && is_innermost(s, task))) leave_innermost(t, s);
}

bool is_running(struct thread *t, const void *task) {
  struct openmp_state *s = state_of(t);
  for (uint32_t i = s->task_frames; i > s->task_floor; i--) {
    if (s->tasks[i - 1].task == task) return true;
  }
  return false;
}

void return_to_task(struct thread *t, const void *task) {
  struct openmp_state *s = state_of(t);
  if (task && !is_running(t, task)) return;
  while (s->task_frames > s->task_floor && !is_innermost(s, task)) leave_innermost(t, s);
}
