/* Gives each thread that records anything a place in the segment. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "probe.h"

__thread struct thread *self;

static __thread bool busy; /* starting up, which may call instrumented code, or else gone */
static pthread_key_t ending;
static pthread_once_t once = PTHREAD_ONCE_INIT;

static const size_t bucket_bytes = sizeof(struct node *) << BUCKET_BITS;

static void end_thread(void *thread) {
  struct thread *t = thread;
  if (switched_off) return;
  stop_sampling(t);
  int64_t time = t->stopped ? t->stopped : now();
  while (t->current != t->base) close_through(t, t->current, time);
  stop_counters(t);
  self = NULL;
  busy = true;
  if (t->kind == THREAD_POSIX) munmap(t->buckets, bucket_bytes);
  if (t->kind == THREAD_OPENMP) publish(t->vacant, 1);
}

static struct thread *new_thread(enum thread_kind kind) {
  uint32_t index = __atomic_fetch_add(&segment->thread_count, 1, __ATOMIC_RELAXED);
  if (index >= MAX_THREADS) {
    segment->full = 1;
    return NULL;
  }
  struct thread *t = &segment->threads[index];
  t->index = index;
  t->kind = kind;
  t->random = now();
  if (!(t->buckets = private_memory(bucket_bytes))) return NULL;
  struct node *base = kind == THREAD_MAIN ? new_node(t, NULL, NODE_REGION, 0, 0)
                                          : new_node(t, &segment->nodes[0], NODE_BASE, 0, 0);
  if (!base) return NULL;
  base->slot = base->boundary = UINT64_MAX;
  t->current = t->base = base;
  give_ring(t);
  return t;
}

/* The main thread is the first, whichever thread records first. Its base is the root, which stands for the program. */
static void start_main_thread(void) {
  struct thread *t = new_thread(THREAD_MAIN);
  if (!t || pthread_key_create(&ending, end_thread)) {
    switched_off = true;
    return;
  }
  t->base->visits = 1;
  start_timing(t, t->base, start_time());
  if (is_traced(t)) trace_visit(t, TAG_ENTER, t->base, start_time());
}

struct thread *start_thread(void) { return start_thread_in(NULL); }

struct thread *start_thread_in(struct thread *vacated) {
  if (busy || switched_off) return NULL;
  busy = true;
  if (!start_recording() || pthread_once(&once, start_main_thread) || switched_off) return NULL;
  struct thread *t = vacated;
  if (!t) t = syscall(SYS_gettid) == getpid() ? &segment->threads[0] : new_thread(THREAD_POSIX);
  if (!t) return NULL;
  pthread_setspecific(ending, t);
  start_counters(t);
  limit_recording(t);
  self = t;
  busy = false;
  start_sampling(t);
  return t;
}
