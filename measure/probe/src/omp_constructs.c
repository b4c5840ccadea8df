/* OpenMP's constructs as regions, under Score-P's names and roles. */
#include "omp_probe.h"

struct openmp_state openmp_states[MAX_THREADS];
place construct_regions[CONSTRUCTS];

static const struct {
  const char *name, *role, *file;
} constructs[CONSTRUCTS] = {
    [PARALLEL] = {"!$omp parallel", "parallel", NULL},
    [BARRIER] = {"!$omp barrier", "barrier", NULL},
    [IMPLICIT_BARRIER] = {"!$omp implicit barrier", "implicit barrier", NULL},
    [CRITICAL] = {"!$omp critical", "critical", NULL},
    [CRITICAL_BLOCK] = {"!$omp critical sblock", "critical sblock", NULL},
    [ORDERED] = {"!$omp ordered", "ordered", NULL},
    [ORDERED_BLOCK] = {"!$omp ordered sblock", "ordered sblock", NULL},
    [CREATE_TASK] = {"!$omp create task", "task create", NULL},
    [TASK] = {"!$omp task", "task", NULL},
    [TASKWAIT] = {"!$omp taskwait", "taskwait", NULL},
    [TASKGROUP] = {"!$omp taskgroup", "taskwait", NULL},
    [LOOP] = {"!$omp for", "loop", NULL},
    [SECTIONS] = {"!$omp sections", "sections", NULL},
    [SINGLE] = {"!$omp single", "single", NULL},
    [SINGLE_BLOCK] = {"!$omp single sblock", "single sblock", NULL},
    [WORKSHARE] = {"!$omp workshare", "workshare", NULL},
    [MASTER] = {"!$omp master", "master", NULL},
#define X(name) [LOCK_##name] = {"omp_" #name, "wrapper", "OMP"},
    LOCK_ROUTINES(X)
#undef X
};

/* Nodes are told apart by the place of their region, so threads that get here together must agree on one. */
place define_construct(enum construct c) {
  place first = 0, region = define_region(constructs[c].name, constructs[c].file, 0, "openmp", constructs[c].role);
  __atomic_compare_exchange_n(&construct_regions[c], &first, region, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return first ? first : region;
}

struct node *enter_construct(struct thread *t, enum construct construct, struct site site) {
  if (unlikely(!t || t->muted || t->stopped)) return NULL;
  place region = region_of(construct);
  if (unlikely(!region)) return NULL;
  if (!site.slot) {
    return open_construct(t, child_of(t, t->current, NODE_REGION, site.address, region), t->current->boundary, now());
  }
  close_from(t, site.slot);
  struct node *n = node_at(t, NODE_REGION, site.slot, site.address, region);
  return open_construct(t, n, site.slot, now());
}

struct node *enter_scope(struct thread *t, enum construct construct, struct site site) {
  if (unlikely(!site.slot || !t || t->muted || t->stopped)) return enter_construct(t, construct, site);
  place region = region_of(construct);
  close_from(t, site.slot);
  struct node *n = likely(region) ? node_at(t, NODE_REGION, site.slot, site.address, region) : NULL;
  return open_construct(t, n, caller_slot(t, site.slot, site.address, region), now());
}

void enter_inner(struct thread *t, enum construct construct, int64_t time) {
  struct node *outer = t->current;
  place region = region_of(construct);
  if (likely(region)) open_construct(t, child_of(t, outer, NODE_REGION, outer->address, region), outer->boundary, time);
}

void leave_construct(struct thread *t, enum construct construct) {
  if (unlikely(!t || t->stopped)) return;
  for (struct node *n = t->current; n != t->base; n = n->up) {
    if (n->kind != NODE_REGION) continue;
    if (likely(n->region == construct_regions[construct])) return leave_region(t, n);
    if (n->region == construct_regions[TASK] || n->region == construct_regions[PARALLEL]) return;
  }
}

void enter_block(struct thread *t, enum construct construct, uint64_t lock) {
  if (unlikely(!t || t->muted || t->current == t->base || t->current->region != construct_regions[construct])) return;
  /* The block's calls have their return addresses where that of the runtime's call was, which the boundary excludes. */
  t->current->boundary += sizeof(uint64_t);
  int64_t time = now();
  if (is_traced(t) && construct == CRITICAL) trace_acquire(t, lock, false, time);
  enter_inner(t, construct == CRITICAL ? CRITICAL_BLOCK : ORDERED_BLOCK, time);
}
