/* Keeps what a trace needs to know about locks, threads and MPI's objects, in a hash table that takes no lock. */
#include "probe.h"

enum { HANDLE_BITS = 20, MAX_TRIES = 64 };

static struct handle handles[1 << HANDLE_BITS];
static __thread struct handle spare;

struct handle *handle_for(enum handle_kind kind, uint64_t value) {
  uint64_t key = value ^ (uint64_t)kind << 56, first = key * 0x9e3779b97f4a7c15 >> (64 - HANDLE_BITS);
  for (unsigned i = 0; i < MAX_TRIES; i++) {
    struct handle *h = &handles[(first + i) % (1 << HANDLE_BITS)];
    uint64_t owner = __atomic_load_n(&h->key, __ATOMIC_RELAXED);
    if (!owner) owner = __sync_val_compare_and_swap(&h->key, 0, key);
    if (!owner || owner == key) return h;
  }
  spare = (struct handle){0};
  return &spare;
}

/* The lock itself guards its record, whose id counts the acquisitions and whose detail is the depth of nesting. */

static void trace_lock(struct thread *t, enum record_kind kind, const struct handle *h, int64_t time) {
  if (h != &spare) trace_record(t, kind, 0, time, (struct record){.tag = h->id, .id = h - handles});
}

void trace_acquire(struct thread *t, uint64_t lock, bool nestable, int64_t time) {
  struct handle *h = handle_for(HANDLE_LOCK, lock);
  h->detail = nestable ? h->detail + 1 : 1;
  if (h->detail > 1) return;
  h->id++;
  trace_lock(t, RECORD_ACQUIRE, h, time);
}

void trace_release(struct thread *t, uint64_t lock, bool nestable) {
  struct handle *h = handle_for(HANDLE_LOCK, lock);
  if (!h->detail) return; /* recording was off when it was taken */
  h->detail = nestable ? h->detail - 1 : 0;
  if (!h->detail) trace_lock(t, RECORD_RELEASE, h, now());
}
