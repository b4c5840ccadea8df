/* What the parts of the probe share. The probe lives in other people's programs: it never calls malloc, leaves errno as
 * it found it, keeps no descriptor open, and gives up quietly where it cannot go on. */
#ifndef CUBIST_PROBE_H
#define CUBIST_PROBE_H

#include <stdbool.h>
#include <stddef.h>

#include "layout.h"
#include "rings.h"

#define EXPORT __attribute__((visibility("default")))
#define INLINE static inline __attribute__((always_inline))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define publish(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)

/* Where the current function's return address lies. */
#define RETURN_SLOT ((uint64_t)__builtin_dwarf_cfa() - 8)

#pragma GCC visibility push(hidden)

/* process.c */

extern struct segment *segment; /* null until something is recorded */
extern bool switched_off;       /* for good: in a forked child, after the end, or without a collector */
extern bool may_throttle;

/* Returns a variable of the environment that the process started with, or null. */
const char *setting(const char *name);
/* Makes the segment and hands it to the collector, once. Returns whether there is one. */
bool start_recording(void);
/* Returns whether the memory file may have some size. Growing it past the process's limit would raise a signal. */
bool may_grow(size_t bytes);
/* Returns the time at which the process started. */
int64_t start_time(void);

/* collector.c */

bool announce(int segment_descriptor, char **environment);
bool collector_is_gone(void);
void await_saving(char **environment);

/* heap.c */

void *private_memory(size_t bytes);
/* Returns zeroed memory in the heap, or 0 if that is full. */
place allocate(size_t bytes);
place copy_text(const char *text, size_t length);
place text_of(const char *text);
place define_region(const char *name, const char *file, int line, const char *paradigm, const char *role);
void add_note(enum note_kind kind, const char *key, place value);
/* Adds a note whose value is a copy of a structure. */
void add_record(enum note_kind kind, const void *record, size_t bytes);
INLINE void *at(place p) { return segment->heap + p; }

/* modules.c */

extern uint32_t unloads; /* how many libraries that had nodes have been unloaded */
uint16_t module_of(uint64_t address);

/* threads.c */

extern __thread struct thread *self; /* null until the thread records something */
/* Returns the calling thread, which it sets up if need be, or null if nothing can be recorded. */
struct thread *start_thread(void);
/* The same, but in the place of a thread that has ended, unless that is null. */
struct thread *start_thread_in(struct thread *vacated);

/* tree.c */

enum { BUCKET_BITS = 15 };

/* Returns null when there is no room. */
struct node *new_node(struct thread *t, struct node *parent, enum node_kind kind, uint64_t address, place region);
/* Has every visit of an open node and of all that are open above it timed from now on. */
void pin(struct thread *t, struct node *open);
/* Closes the open nodes up to and including one, at some time. */
void close_through(struct thread *t, struct node *last, int64_t time);

/* unwind.c */

/* Returns the node of a region under the functions that lead to a return slot, or null. */
struct node *node_at(struct thread *t, enum node_kind kind, uint64_t slot, uint64_t address, place region);
/* Returns the return slot of the function that has made the call for which node_at has just returned a node. */
uint64_t caller_slot(struct thread *t, uint64_t slot, uint64_t address, place region);
/* Returns the node of the function that a return slot leads back to, under its callers. */
struct node *frames_to(struct thread *t, uint64_t slot);

/* counters.c and sampling.c. Each runs on its own thread, and does nothing unless the run has asked for it. */

void start_counters(struct thread *t);
void stop_counters(struct thread *t);
void start_sampling(struct thread *t);
void stop_sampling(struct thread *t);

/* omp_runtime.c */

/* Forgets which OpenMP runtime each library calls, since another may take its address. */
void forget_unloaded_callers(void);

/* recording.c */

/* Applies the run's limits on recording to a thread that has just started. */
void limit_recording(struct thread *t);

/* registers.c */

/* Calls a function and keeps every register, as the hooks of instrumented functions must. */
__attribute__((no_caller_saved_registers)) void call_preserving(void (*function)(void *), void *argument);

/* Reads the thread's counters, just after a node has been entered or left. */
extern void (*read_counters)(void *node);

#pragma GCC visibility pop

#include "trace.h"

#include "visits.h"

#endif
