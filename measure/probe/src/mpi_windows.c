/* One-sided communication: its bytes, and in a trace its operations and epochs. */
#include "mpi_probe.h"

/* OTF2's types of atomic operations */
enum { ACCUMULATE = 0, COMPARE_AND_SWAP = 3, FETCH_AND_ACCUMULATE = 7 };
enum { ALL_RANKS = -1 };

static uint32_t window_id(const struct call *c, word window) {
  return records(c) ? handle_for(HANDLE_WINDOW, handle_of(window))->id : 0;
}

static void trace_at_end(struct call *c, enum record_kind kind, int mode, word window, struct record r) {
  if ((r.scope = window_id(c, window))) trace_record(self, kind, mode, end_of(c), r);
}

static void create(struct call *c, int comm) {
  static uint32_t count;
  if (!forward(c) || !c->traced) return;
  struct record r = {.id = scope_id(c->args[comm])};
  if (r.id) r.scope = __atomic_add_fetch(&count, 1, __ATOMIC_RELAXED);
  handle_for(HANDLE_WINDOW, handle_at(*c->last, 0))->id = r.scope;
  if (r.id) trace_record(self, RECORD_WINDOW, c->node != NULL, end_of(c), r);
}

void mpi_win_create(struct call *c) { create(c, 4); }
void mpi_win_allocate(struct call *c) { create(c, 3); }
void mpi_win_create_dynamic(struct call *c) { create(c, 1); }

/* Another thread may get the handle as soon as it is free. */
void mpi_win_free(struct call *c) {
  struct record r = {.scope = c->args[0] ? window_id(c, handle_at(c->args[0], 0)) : 0};
  if (forward(c) && r.scope) trace_record(self, RECORD_WINDOW_FREED, 0, end_of(c), r);
}

/* Makes a call whose last argument is the window. */
static void synchronize(struct call *c, enum record_kind kind, int mode, int rank) {
  if (forward(c)) trace_at_end(c, kind, mode, *c->last, (struct record){.peer = rank});
}

/* The same for one whose target is among the arguments. */
static void synchronize_with(struct call *c, enum record_kind kind, int mode, int target) {
  if ((int)c->args[target] == mpi.proc_null) forward(c);
  else synchronize(c, kind, mode, (int)c->args[target]);
}

void mpi_win_fence(struct call *c) { synchronize(c, RECORD_FENCE, 0, ALL_RANKS); }
void mpi_win_lock(struct call *c) { synchronize_with(c, RECORD_WINDOW_LOCK, (int)c->args[0] != mpi.lock_exclusive, 1); }
void mpi_win_lock_all(struct call *c) { synchronize(c, RECORD_WINDOW_LOCK, true, ALL_RANKS); }
void mpi_win_unlock(struct call *c) { synchronize_with(c, RECORD_WINDOW_UNLOCK, 0, 0); }
void mpi_win_unlock_all(struct call *c) { synchronize(c, RECORD_WINDOW_UNLOCK, 0, ALL_RANKS); }
void mpi_win_flush(struct call *c) { synchronize_with(c, RECORD_WINDOW_FLUSH, 0, 0); }
void mpi_win_flush_all(struct call *c) { synchronize(c, RECORD_WINDOW_FLUSH, 0, ALL_RANKS); }
void mpi_win_complete(struct call *c) { synchronize(c, RECORD_EPOCH_END, SIDE_ACCESS, ALL_RANKS); }
void mpi_win_wait(struct call *c) { synchronize(c, RECORD_EPOCH_END, SIDE_EXPOSURE, ALL_RANKS); }

void mpi_win_test(struct call *c) {
  if (forward(c) && *(int *)c->args[1]) trace_at_end(c, RECORD_EPOCH_END, SIDE_EXPOSURE, c->args[0], (struct record){0});
}

static void begin_epoch(struct call *c, enum side side) {
  place group;
  if (!forward(c) || !records(c) || !describe_group(c->args[0], &group)) return;
  trace_at_end(c, RECORD_EPOCH_BEGIN, side, *c->last, (struct record){.bytes = group});
}

void mpi_win_start(struct call *c) { begin_epoch(c, SIDE_ACCESS); }
void mpi_win_post(struct call *c) { begin_epoch(c, SIDE_EXPOSURE); }

/* Makes a one-sided call, and returns whether it has reached the target among its arguments. */
static bool reaches(struct call *c, int target) { return forward(c) && (int)c->args[target] != mpi.proc_null; }

static void count(struct call *c, enum record_kind kind, int type, int target, uint64_t put, uint64_t got) {
  add_amount(c, BYTES_PUT, put);
  add_amount(c, BYTES_GET, got);
  uint32_t window = window_id(c, c->last[c->completion == BLOCKING ? 0 : -1]);
  struct record r = {.peer = (int)c->args[target], .scope = window, .bytes = put, .received = got};
  if (window) trace_record(self, kind, type, c->node->entered, r);
}

void mpi_put(struct call *c) {
  if (reaches(c, 3)) count(c, RECORD_PUT, 0, 3, bytes_at(c, 1), 0);
}

void mpi_get(struct call *c) {
  if (reaches(c, 3)) count(c, RECORD_GET, 0, 3, 0, bytes_at(c, 1));
}

void mpi_accumulate(struct call *c) {
  if (reaches(c, 3)) count(c, RECORD_ATOMIC, ACCUMULATE, 3, bytes_at(c, 1), 0);
}

static bool only_reads(const struct call *c, int operation) { return handle_of(c->args[operation]) == mpi.no_op; }

void mpi_get_accumulate(struct call *c) {
  if (!reaches(c, 6)) return;
  count(c, RECORD_ATOMIC, FETCH_AND_ACCUMULATE, 6, only_reads(c, 10) ? 0 : bytes_at(c, 1), bytes_at(c, 4));
}

void mpi_fetch_and_op(struct call *c) {
  if (!reaches(c, 3)) return;
  uint64_t bytes = bytes_of(1, c->args[2]);
  count(c, RECORD_ATOMIC, FETCH_AND_ACCUMULATE, 3, only_reads(c, 5) ? 0 : bytes, bytes);
}

/* Both the new value and the one to compare with travel to the target. */
void mpi_compare_and_swap(struct call *c) {
  if (!reaches(c, 4)) return;
  uint64_t bytes = bytes_of(1, c->args[3]);
  count(c, RECORD_ATOMIC, COMPARE_AND_SWAP, 4, 2 * bytes, bytes);
}
