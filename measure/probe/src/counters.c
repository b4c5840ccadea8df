/* Reads PAPI's counters whenever a timed node is entered or left.
 *
 * Each reading gives what has been counted since the last to one node. So the counts are exclusive, and are whole at
 * every moment, whichever nodes are open. Unlike the rest of the probe, PAPI allocates and keeps descriptors. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "counters_papi.h"
#include "sampling.h"

enum { NAME_BYTES = 256 };

static struct papi papi;

/* An event keeps its index whatever becomes of the others. */
static struct event {
  char name[NAME_BYTES];
  int code;
  bool announced, refused;
} events[MAX_COUNTERS];
static int event_count;

/* The events of one set belong to one of PAPI's components. */
struct set {
  int handle, component, size;
  int events[MAX_COUNTERS];
  long long last[MAX_COUNTERS];
};

static struct counters {
  struct node *owner; /* of what is being counted now */
  int set_count;
  struct set sets[MAX_COUNTERS];
} counters[MAX_THREADS];

static void refuse(const char *name, const char *reason) {
  char sentence[2 * NAME_BYTES];
  snprintf(sentence, sizeof sentence, "%s is not counted: %s.", name, reason ? reason : "PAPI gives no reason");
  add_note(NOTE_WARNING, sentence, 0);
}

static void refuse_once(struct event *e, int status) {
  if (!__atomic_exchange_n(&e->refused, true, __ATOMIC_RELAXED)) refuse(e->name, papi.strerror(status));
}

/* The main thread may be switching recording off at the same moment. */
static void mute(struct thread *t, int change) { __atomic_fetch_add(&t->muted, change, __ATOMIC_RELAXED); }

/* Gives what has been counted since the last time to a node, or to none. */
static void charge(struct thread *t, struct node *n) {
  struct counters *c = &counters[t->index];
  int error = errno;
  mute(t, 1);
  t->counting = 0; /* a signal handler must not enter PAPI again */
  for (struct set *s = c->sets; s < c->sets + c->set_count; s++) {
    long long values[MAX_COUNTERS];
    if (!s->size || papi.read(s->handle, values) != PAPI_OK) continue;
    for (int i = 0; i < s->size; i++) {
      if (n) segment->counters[n - segment->nodes][s->events[i]] += values[i] - s->last[i];
      s->last[i] = values[i];
    }
  }
  t->counting = 1;
  mute(t, -1);
  errno = error;
}

static void trace_totals(struct thread *t) {
  struct counters *c = &counters[t->index];
  long long totals[MAX_COUNTERS] = {0};
  for (struct set *s = c->sets; s < c->sets + c->set_count; s++) {
    for (int i = 0; i < s->size; i++) totals[s->events[i]] = s->last[i];
  }
  trace_words(t, RECORD_COUNTERS, t->last_time, totals, event_count);
}

static void on_entry_or_exit(void *node) {
  struct thread *t = self;
  if (!t || switched_off) return;
  struct node *n = node, **owner = &counters[t->index].owner;
  bool entered = n->ticks < 0;
  /* A worker's nodes are closed long after they have ended, and it has been idle since. */
  charge(t, t->stopped ? NULL : entered ? *owner : n);
  if (is_traced(t) && !t->stopped) trace_totals(t);
  if (!entered) {
    for (n = n->up; n->mode == MODE_THROTTLED || n->entered < 0;) n = n->up;
  }
  *owner = n;
}

static void add_event(const char *name, size_t length) {
  struct event e = {0};
  snprintf(e.name, sizeof e.name, "%.*s", (int)length, name);
  int status = papi.event_name_to_code(e.name, &e.code);
  if (status != PAPI_OK) refuse(e.name, papi.strerror(status));
  else if (event_count == MAX_COUNTERS) refuse(e.name, "a run takes no more than 8 counters");
  else events[event_count++] = e;
}

static void prepare(void) {
  const char *names = setting("CUBIST_PAPI");
  if (!names || is_launcher()) return;
  /* A thread can run only one set of a component, and the program's must not fail. */
  const char *obstacle = dlsym(RTLD_DEFAULT, "PAPI_library_init") ? "the program uses PAPI itself" : load_papi(&papi);
  if (!obstacle && papi.thread_init(pthread_self) != PAPI_OK) obstacle = "PAPI does not work with threads here";
  if (obstacle) {
    refuse(names, obstacle);
    return;
  }
  read_counters = on_entry_or_exit;
  for (const char *end; *names; names = *end ? end + 1 : end) {
    end = strchrnul(names, ',');
    add_event(names, end - names);
  }
}

static int join_set(struct counters *c, int event) {
  int component = papi.get_event_component(events[event].code), status;
  struct set *s = c->sets;
  while (s < c->sets + c->set_count && s->component != component) s++;
  if (s == c->sets + c->set_count) {
    *s = (struct set){.handle = PAPI_NULL, .component = component};
    if ((status = papi.create_eventset(&s->handle)) != PAPI_OK) return status;
    c->set_count++;
  }
  if ((status = papi.add_event(s->handle, events[event].code)) == PAPI_OK) s->events[s->size++] = event;
  return status;
}

static bool start_set(struct set *s) {
  int status = s->size ? papi.start(s->handle) : PAPI_OK;
  for (int i = 0; i < s->size; i++) {
    struct event *e = &events[s->events[i]];
    if (status != PAPI_OK) refuse_once(e, status);
    else if (!__atomic_exchange_n(&e->announced, true, __ATOMIC_RELAXED)) add_note(NOTE_COUNTER, e->name, s->events[i]);
  }
  if (status != PAPI_OK) s->size = 0;
  return s->size > 0;
}

void start_counters(struct thread *t) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int error = errno;
  if (!pthread_once(&once, prepare) && event_count) {
    struct counters *c = &counters[t->index];
    c->set_count = 0; /* an earlier worker may have had this place */
    for (int i = 0; i < event_count; i++) {
      int status = join_set(c, i);
      if (status != PAPI_OK) refuse_once(&events[i], status);
    }
    c->owner = t->current;
    for (int i = 0; i < c->set_count; i++) t->counting |= start_set(&c->sets[i]);
  }
  errno = error;
}

void stop_counters(struct thread *t) {
  struct counters *c = &counters[t->index];
  if (!t->counting) return;
  charge(t, t->stopped ? NULL : c->owner);
  t->counting = 0;
  /* The end of the process frees everything, and may come in a signal handler. */
  if (t->kind == THREAD_MAIN || t->current != t->base) return;
  mute(t, 1);
  for (struct set *s = c->sets; s < c->sets + c->set_count; s++) {
    if (s->size) papi.stop(s->handle, s->last);
    papi.cleanup_eventset(s->handle);
    papi.destroy_eventset(&s->handle);
  }
  papi.unregister_thread();
  mute(t, -1);
}
