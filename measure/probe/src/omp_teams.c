/* Parallel regions.
 *
 * A worker's node for a region has the same parent as its master's, which puts it under the forking call path. Neither
 * runtime tells a worker in time that a region is over. So it parks with its nodes open, its master leaves it the time
 * of the join, and it closes them when it next runs. */
#include "omp_probe.h"

struct team *fork_team(struct thread *master, struct site site) {
  if (unlikely(!master)) return NULL;
  struct openmp_state *s = state_of(master);
  struct team **next = s->team ? &s->team->inner : &s->outermost;
  if (unlikely(!*next) && !(*next = private_memory(sizeof **next))) return NULL;
  struct team *team = *next;
  team->outer = s->team;
  team->size = 1;
  team->outer_task_floor = s->task_floor;
  s->task_floor = s->task_frames;
  s->team = team;
  struct node *n = enter_construct(master, PARALLEL, site);
  if (unlikely(team->node != n)) {
    team->node = n;
    team->parent = n ? n->parent : NULL;
    team->address = site.address;
  }
  if (is_traced(master)) {
    team->master = master->index;
    team->fork = ++s->forks;
  }
  return team;
}

/* A worker that records nothing still says so, since the collector waits to learn the whole team. */
static void trace_member(struct thread *t, struct team *team, struct node *n, unsigned number, unsigned size) {
  if (!is_traced(t) || !team->node) return;
  struct record member = {number, size, team->master, team->fork, n ? n - segment->nodes : 0, 0};
  trace_record(t, RECORD_TEAM, 0, n && number ? n->entered : now(), member);
}

void start_master(struct team *team, unsigned size) {
  team->size = size;
  if (likely(self)) trace_member(self, team, team->node, 0, size);
}

/* A location is free once its thread has ended and its last master has done with it. */
static bool claim(struct thread *t, unsigned number) {
  return t && __atomic_load_n(&t->vacant, __ATOMIC_ACQUIRE) && t->number == number &&
         __atomic_load_n(&t->stopped, __ATOMIC_ACQUIRE) && __atomic_exchange_n(&t->vacant, 0, __ATOMIC_ACQUIRE);
}

/* libgomp ends threads after each nested region and when a team shrinks. Their successors take over their locations. */
static struct thread *new_worker(struct team *team, unsigned number) {
  struct thread *vacated = claim(team->workers[number], number) ? team->workers[number] : NULL;
  for (uint32_t i = 1; !vacated && i < segment->thread_count && i < MAX_THREADS; i++) {
    if (claim(&segment->threads[i], number)) vacated = &segment->threads[i];
  }
  return start_thread_in(vacated);
}

struct node *start_worker(struct team *team, unsigned number, unsigned size) {
  if (unlikely(number >= MAX_THREADS)) return NULL;
  struct thread *t = likely(self) ? self : new_worker(team, number);
  update(team->workers[number], t);
  if (unlikely(!t)) return NULL;
  if (unlikely(t->kind != THREAD_OPENMP)) {
    t->number = number;
    t->kind = THREAD_OPENMP;
  }
  int64_t time = now(), stopped = t->stopped;
  while (t->current != t->base) close_through(t, t->current, stopped ? stopped : time);
  publish(t->stopped, 0);
  state_of(t)->task_frames = 0;
  bool records = likely(team->node && !t->muted);
  struct node *n = records ? child_of(t, team->parent, NODE_REGION, team->address, region_of(PARALLEL)) : NULL;
  open_construct(t, n, UINT64_MAX, time);
  trace_member(t, team, n, number, size);
  return n;
}

void join_team(struct thread *master, struct team *team) {
  int64_t time = now();
  for (uint32_t number = 1; number < team->size && number < MAX_THREADS; number++) {
    if (likely(team->workers[number])) publish(team->workers[number]->stopped, time);
  }
  struct openmp_state *s = state_of(master);
  s->task_frames = s->task_floor;
  s->task_floor = team->outer_task_floor;
  s->team = team->outer;
  if (likely(team->node)) close_through(master, team->node, time);
}
