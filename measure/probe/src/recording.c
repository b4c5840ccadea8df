/* Switches recording off and on: at the program's wish, and outside the region that `--only` names.
 *
 * Each reason to be off is a high bit of a thread's count of mutings, so the hooks test nothing more. On the main
 * thread, the time in between is a region of its own. */
#include <string.h>

#include "user.h"

enum { BY_PROGRAM = 1 << 30, OUTSIDE_ONLY = 1 << 29, OFF = BY_PROGRAM | OUTSIDE_ONLY };

extern int omp_in_parallel(void) __attribute__((weak, visibility("default")));

bool had_gap;

static uint32_t reasons = OUTSIDE_ONLY; /* of the whole process, for threads that start later */
static bool entered_only;
static place gap;
static __thread uint32_t only_depth;
static __thread bool was_inside; /* already, because the main thread was */

static const char *only(void) { return setting("CUBIST_ONLY"); }

bool is_only(const char *name) { return only() && !strcmp(only(), name); }

bool is_gap(const struct node *n) { return gap && n->region == gap; }

static void note_gap(void) {
  had_gap = true;
  if (rings) rings->gaps = true;
}

static void open_gap(struct thread *t, int64_t time) {
  if (t->kind != THREAD_MAIN || is_gap(t->current)) return;
  if (!gap) gap = define_region("MEASUREMENT OFF", NULL, 0, "measurement", "artificial");
  if (gap) open_node(t, child_of(t, t->current, NODE_REGION, 0, gap), t->current->slot, time);
}

void start_gap(struct thread *t) {
  if (t->muted & OFF) open_gap(t, now());
}

/* The gap has ended with its function if that has returned. What is left of it began with the last event. */
static void end_gap(struct thread *t) {
  open_gap(t, t->last_time);
  if (is_gap(t->current)) close_through(t, t->current, now());
}

static void set_reason(struct thread *t, uint32_t reason, bool holds) {
  if (holds) __atomic_fetch_or(&t->muted, reason, __ATOMIC_SEQ_CST);
  else __atomic_fetch_and(&t->muted, ~reason, __ATOMIC_SEQ_CST);
}

/* Any other thread speaks for itself alone. */
static bool speaks_for_process(struct thread *t) {
  return t->kind == THREAD_MAIN && !(omp_in_parallel && omp_in_parallel());
}

static void change(struct thread *t, uint32_t reason, bool holds) {
  bool was_off = t->muted & OFF;
  if (holds) note_gap();
  set_reason(t, reason, holds);
  if (speaks_for_process(t)) {
    if (holds) __atomic_fetch_or(&reasons, reason, __ATOMIC_SEQ_CST);
    else __atomic_fetch_and(&reasons, ~reason, __ATOMIC_SEQ_CST);
    uint32_t count = __atomic_load_n(&segment->thread_count, __ATOMIC_SEQ_CST);
    for (uint32_t i = 1; i < count && i < MAX_THREADS; i++) set_reason(&segment->threads[i], reason, holds);
  }
  if (was_off && !(t->muted & OFF)) end_gap(t);
  if (!was_off) start_gap(t);
}

void set_recording(bool on) {
  struct thread *t = this_thread();
  if (t) change(t, BY_PROGRAM, !on);
}

bool is_recording(void) { return this_thread() && !(self->muted & OFF); }

void begin_only(struct thread *t) {
  entered_only = true;
  if (only_depth++) return;
  was_inside = !(t->muted & OUTSIDE_ONLY);
  if (!was_inside) change(t, OUTSIDE_ONLY, false);
}

void end_only(struct thread *t) {
  if (only_depth && !--only_depth && !was_inside) change(t, OUTSIDE_ONLY, true);
}

/* No gap is opened here, since a process with no region at all, such as a launcher, stays out of the profile. */
void limit_recording(struct thread *t) {
  uint32_t seen;
  if (only()) note_gap();
  do { /* the main thread may be switching meanwhile */
    seen = __atomic_load_n(&reasons, __ATOMIC_SEQ_CST);
    set_reason(t, BY_PROGRAM, seen & BY_PROGRAM);
    set_reason(t, OUTSIDE_ONLY, only() && seen & OUTSIDE_ONLY);
  } while (seen != __atomic_load_n(&reasons, __ATOMIC_SEQ_CST));
}

__attribute__((destructor(102))) static void check_only(void) {
  if (!segment || switched_off || entered_only || !only()) return;
  add_note(NOTE_WARNING, "A process recorded nothing, since it never began the user region that --only names.", 0);
}
