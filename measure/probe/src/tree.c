/* The cold paths of the call tree. */
#include "probe.h"

struct node *new_node(struct thread *t, struct node *parent, enum node_kind kind, uint64_t address, place region) {
  uint32_t index = MAX_NODES;
  if (segment->node_count < MAX_NODES) index = __atomic_fetch_add(&segment->node_count, 1, __ATOMIC_RELAXED);
  if (index >= MAX_NODES) {
    segment->full = 1;
    return NULL;
  }
  struct node *n = &segment->nodes[index], **bucket = bucket_of(t, parent, address, region);
  n->address = address;
  n->parent = parent;
  n->region = region;
  n->kind = kind;
  n->mode = kind == NODE_FUNCTION ? MODE_WATCHED : MODE_PINNED;
  n->shortest = INT64_MAX;
  n->module = address ? module_of(address) : 0;
  n->next = *bucket;
  publish(*bucket, n);
  publish(n->thread, t->index + 1);
  return n;
}

void pin(struct thread *t, struct node *open) {
  for (struct node *n = open; n && n->mode != MODE_PINNED; n = n->up) {
    bool uncounted = n->entered < 0 || n->mode == MODE_THROTTLED;
    n->mode = MODE_PINNED;
    n->skip = 0;
    n->boundary = n->slot;
    if (n->entered < 0) {
      int64_t time = now(), guess = guess_entry(t, n);
      n->entered = guess < time ? guess : time;
      n->ticks -= n->entered;
    }
    if (uncounted && t->counting) read_counters(n);
  }
}

void close_through(struct thread *t, struct node *last, int64_t time) {
  struct node *n = t->current;
  while (n != last && n != t->base) n = n->up;
  if (n == t->base) return; /* it has been closed already */
  do {
    n = t->current;
    t->current = n->up;
    if (n->entered < 0) end_untimed(t, n);
    else stop_timing(t, n, time);
  } while (n != last);
}
