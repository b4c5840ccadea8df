/* The cold paths of the rings. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "probe.h"

/* A thread calls the collector after each stride. The slack is for the event that passes a checkpoint. */
enum { STRIDE = RING_WORDS / 4, SLACK = 64 };
/* It gives up on a collector that has taken nothing for about half a minute, or is gone. */
enum { NAP_NANOSECONDS = 100000, MAX_NAPS = 200000, LOOK_NAPS = 5000 };

struct rings *rings;

static uint32_t ring_count;

/* Only address space is at stake, but a batch system may limit that. */
void map_rings(int descriptor) {
  if (!setting("CUBIST_TRACE")) return;
  for (ring_count = MAX_RINGS; ring_count; ring_count /= 2) {
    size_t bytes = sizeof *rings + ring_count * sizeof *rings->all;
    if (!may_grow(sizeof *segment + bytes) || ftruncate(descriptor, sizeof *segment + bytes)) continue;
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, sizeof *segment);
    if (memory == MAP_FAILED) continue;
    madvise(memory, bytes, MADV_DONTDUMP);
    rings = memory;
    return;
  }
  if (ftruncate(descriptor, sizeof *segment)) switched_off = true;
  add_note(NOTE_WARNING, "A process was not traced, since its limits leave no address space for that.", 0);
}

static void stop_tracing(enum stop reason) {
  if (rings->stop) return;
  rings->stopped = now();
  publish(rings->stop, reason);
}

void give_ring(struct thread *t) {
  if (!rings) return;
  if (t->index < ring_count) t->ring = &rings->all[t->index];
  else stop_tracing(STOPPED_BY_THREADS);
}

INLINE void append(struct ring *r, uint64_t first, const void *words, unsigned count) {
  uint64_t head = r->head;
  r->words[head++ % RING_WORDS] = first;
  for (unsigned i = 0; i < count; i++) memcpy(&r->words[head++ % RING_WORDS], (const char *)words + 8 * i, 8);
  publish(r->head, head);
}

static uint64_t tail_of(const struct ring *r) { return __atomic_load_n(&r->tail, __ATOMIC_ACQUIRE); }

/* Returns whether it had to wait. */
static bool await_room(struct ring *r) {
  bool waited = false;
  if (r->checkpoint && !__atomic_exchange_n(&rings->bell, 1, __ATOMIC_SEQ_CST)) {
    syscall(SYS_futex, &rings->bell, FUTEX_WAKE, 1, NULL, NULL, 0);
  }
  for (uint64_t naps = 0, tail = tail_of(r); r->head + STRIDE + SLACK > tail + RING_WORDS && !rings->stop;) {
    syscall(SYS_nanosleep, &(struct timespec){0, NAP_NANOSECONDS}, NULL); /* the function is a cancellation point */
    naps = tail == tail_of(r) ? naps + 1 : 0;
    tail = tail_of(r);
    if (naps == MAX_NAPS || (naps % LOOK_NAPS == LOOK_NAPS - 1 && collector_is_gone())) stop_tracing(STOPPED_BY_STALL);
    waited = true;
  }
  r->checkpoint = r->head + STRIDE;
  enum { POPULATE_WRITE = 23 }; /* older headers lack it, and older kernels take the faults one by one */
  if (r->head < RING_WORDS) madvise(&r->words[r->head / STRIDE * STRIDE], STRIDE * sizeof *r->words, POPULATE_WRITE);
  return waited;
}

void prepare_ring(void *argument) {
  int64_t time = (int64_t)argument;
  struct thread *t = self ? self : &segment->threads[0]; /* the root is entered before any thread is set up */
  struct ring *r = t->ring;
  if (!r) return;
  int error = errno;
  bool stalled = r->head >= r->checkpoint && await_room(r);
  errno = error;
  if (rings->stop) {
    t->ring = NULL;
    return;
  }
  if (r->era != time >> TIME_BITS) {
    r->era = time >> TIME_BITS;
    append(r, (uint64_t)r->era << TIME_SHIFT | TAG_ERA, NULL, 0);
  }
  if (stalled) append(r, record_header(RECORD_STALL, 0, time, 3), &(struct record){.bytes = now()}, 3);
}

INLINE struct ring *ring_for(struct thread *t, int64_t time) {
  if (likely(t->ring) && needs_preparing(t->ring, time)) prepare_ring((void *)time);
  return t->ring;
}

/* It stores all words, and publishes as many as the header says. */
void write_record(struct thread *t, uint64_t header, int64_t time, uint64_t first, uint64_t second, uint64_t bytes,
                  uint64_t received) {
  struct ring *r = ring_for(t, time);
  if (unlikely(!r)) return;
  uint64_t head = r->head;
  r->words[head % RING_WORDS] = header;
  r->words[(head + 1) % RING_WORDS] = first;
  r->words[(head + 2) % RING_WORDS] = second;
  r->words[(head + 3) % RING_WORDS] = bytes;
  r->words[(head + 4) % RING_WORDS] = received;
  publish(r->head, head + 1 + (header % (1 << MODE_SHIFT) >> LENGTH_SHIFT));
}

void trace_words(struct thread *t, enum record_kind kind, int64_t time, const void *words, unsigned count) {
  struct ring *r = ring_for(t, time);
  if (likely(r)) append(r, record_header(kind, 0, time, count), words, count);
}
