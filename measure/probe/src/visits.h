/* The hot paths: finding a node, and entering and leaving it. They call nothing but call_preserving. */

enum {
  /* A function is throttled once this many visits have been shorter than short_visit on average. */
  REVIEW_EVERY = 1024,
  SHORT_VISIT = 5000, /* ticks, about 2 µs */
  SAMPLE_EVERY = 64,  /* on average */
  /* A sampled visit that is longer than this counts for itself alone. */
  LONG_VISIT = 10 * SHORT_VISIT,
  /* Where nothing is throttled, so many empty visits in a row earn a function so many hasty ones. */
  EMPTY_VISITS = 32,
  HASTY_VISITS = 4093,
};

INLINE int64_t now(void) { return (int64_t)__builtin_ia32_rdtsc(); }

/* The processor reads the clock while earlier instructions are still under way, which would move much of a tiny
 * function's time to its caller. Waiting for them doubles the cost, so it is left out where there is nothing to move. */
INLINE void finish_work(void) { __asm__ volatile("lfence" : : : "memory"); }

INLINE int64_t now_in_order(void) {
  finish_work();
  return now();
}

INLINE int64_t now_for(const struct node *n) { return n->mode == MODE_HASTY ? now() : now_in_order(); }

INLINE struct thread *this_thread(void) { return likely(self) ? self : start_thread(); }

INLINE struct node **bucket_of(struct thread *t, struct node *parent, uint64_t address, place region) {
  return &t->buckets[(address + region + ((uint64_t)parent << 7)) * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
}

INLINE struct node *find_node(struct thread *t, struct node *parent, uint64_t address, place region) {
  struct node *n = *bucket_of(t, parent, address, region);
  while (likely(n) && unlikely(n->address != address || n->parent != parent || n->region != region)) n = n->next;
  return n;
}

/* Returns a child of a node, or null when there is no room for it. */
INLINE struct node *child_of(struct thread *t, struct node *parent, enum node_kind kind, uint64_t address,
                             place region) {
  struct node *n = find_node(t, parent, address, region);
  return likely(n) ? n : new_node(t, parent, kind, address, region);
}

INLINE void push(struct thread *t, struct node *n, uint64_t slot) {
  n->up = t->current;
  n->slot = slot;
  n->visits++;
  __atomic_signal_fence(__ATOMIC_RELEASE); /* a signal handler may follow it at once */
  t->current = n;
}

INLINE void start_timing(struct thread *t, struct node *n, int64_t time) {
  n->entered = t->last_time = time;
  n->ticks -= time;
  if (unlikely(t->counting) && n->mode != MODE_THROTTLED) call_preserving(read_counters, n);
}

/* The few timed visits of a throttled function would only mislead in a trace. */
INLINE void trace_timed(struct thread *t, enum tag tag, const struct node *n, int64_t time) {
  if (is_traced(t) && n->mode != MODE_THROTTLED) trace_visit(t, tag, n, time);
}

/* A visit is empty if it has called only hasty functions, and has then taken little more than reading the clock. */
INLINE void review_haste(struct thread *t, struct node *n, int64_t last_stretch) {
  bool empty = t->last_wait < n->entered && last_stretch < 2 * segment->timing_cost;
  t->last_wait = t->last_time;
  n->skip = empty ? n->skip - 1 : 0;
  if (n->skip > -EMPTY_VISITS) return;
  n->mode = MODE_HASTY;
  n->skip = -HASTY_VISITS;
}

/* Decides, after a timed visit of a function, how to time the next ones. */
INLINE void review(struct thread *t, struct node *n, int64_t length, int64_t last_stretch) {
  if (n->mode == MODE_HASTY) {
    if (unlikely(++n->skip == 0)) n->mode = MODE_WATCHED;
  } else if (n->mode == MODE_WATCHED && !may_throttle) {
    review_haste(t, n, last_stretch);
  } else if (n->mode == MODE_WATCHED) {
    if (unlikely(n->timed % REVIEW_EVERY == 0) && n->ticks < (int64_t)n->timed * SHORT_VISIT) {
      n->mode = MODE_THROTTLED;
      segment->throttling = 1;
    }
  } else if (n->mode == MODE_EXCLUDED) {
    n->skip = INT32_MAX;
  } else if (n->mode == MODE_THROTTLED) {
    if (likely(length < LONG_VISIT)) {
      n->sampled++;
      n->sampled_ticks += length;
    }
    /* Were the untimed visits like the timed ones, long ones included, they would no longer be short. */
    if (unlikely(n->ticks > (int64_t)n->timed * 2 * SHORT_VISIT)) {
      n->mode = MODE_WATCHED;
      return;
    }
    t->random = t->random * 6364136223846793005 + 1442695040888963407;
    n->skip = (int32_t)(t->random >> 33) & (2 * SAMPLE_EVERY - 1);
  }
}

/* Returns about when an untimed visit began: between two pulses, and most likely just after the last timed one. */
INLINE int64_t guess_entry(struct thread *t, struct node *n) {
  int64_t pulse = -n->entered, period = segment->pulse - segment->previous_pulse;
  int64_t guess = t->last_time >= pulse && t->last_time < pulse + period ? t->last_time : pulse + period / 2;
  return segment->pulse == pulse && t->last_time > pulse ? t->last_time : guess;
}

INLINE void stop_timing(struct thread *t, struct node *n, int64_t time) {
  int64_t length = time > n->entered ? time - n->entered : 0, last_stretch = time - t->last_time;
  n->ticks += n->entered + length;
  t->last_time = time;
  if (length > n->longest) n->longest = length;
  if (length < n->shortest) n->shortest = length;
  n->timed++;
  if (unlikely(t->counting) && n->mode != MODE_THROTTLED) call_preserving(read_counters, n);
  trace_timed(t, TAG_LEAVE, n, time);
  if (n->kind == NODE_FUNCTION) review(t, n, length, last_stretch);
}

/* An untimed visit that has seen two pulses is too long to be left to the estimate. */
INLINE void end_untimed(struct thread *t, struct node *n) {
  if (likely(segment->previous_pulse <= -n->entered)) return;
  int64_t time = now(), length = time - guess_entry(t, n);
  if (length <= 0) return;
  n->slow_ticks += length;
  if (length > n->longest) n->longest = length;
  if (is_traced(t)) trace_visit(t, TAG_ENTER, n, time - length);
  if (is_traced(t)) trace_visit(t, TAG_LEAVE, n, time);
}

/* Closes what lies at or below a return slot: a function that returns, and all that an exception or longjmp left. */
INLINE void close_from(struct thread *t, uint64_t slot) {
  for (struct node *n = t->current; n->slot <= slot; n = n->up) {
    t->current = n->up;
    if (n->entered < 0) end_untimed(t, n);
    else stop_timing(t, n, now_for(n));
  }
}

/* Opens a region's node, which may be null, at some time. It closes by itself when the slot's function is gone. */
INLINE struct node *open_node(struct thread *t, struct node *n, uint64_t slot, int64_t time) {
  if (unlikely(!n)) return NULL;
  if (unlikely(t->current->mode != MODE_PINNED)) pin(t, t->current);
  n->boundary = slot;
  start_timing(t, n, time);
  push(t, n, slot);
  trace_timed(t, TAG_ENTER, n, time);
  return n;
}

/* Enters a region from a wrapper, under its real call path. Returns null if nothing is recorded. */
INLINE struct node *enter_region(struct thread *t, uint64_t slot, uint64_t address, place region) {
  if (unlikely(!t || t->muted || !region)) return NULL;
  close_from(t, slot);
  struct node *n = node_at(t, NODE_REGION, slot, address, region);
  return open_node(t, n, slot, now());
}

/* Leaves what enter_region or open_node returned. */
INLINE void leave_region_at(struct thread *t, struct node *n, int64_t time) {
  if (unlikely(!n || switched_off)) return;
  if (unlikely(t->current != n)) {
    close_through(t, n, time);
    return;
  }
  t->current = n->up;
  stop_timing(t, n, time);
}

INLINE void leave_region(struct thread *t, struct node *n) { leave_region_at(t, n, now()); }
