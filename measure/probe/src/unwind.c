/* Finds the call path of a region in code that is not instrumented.
 *
 * Unwinding takes microseconds, so each path is remembered with the return slots that it was read from. It is used
 * again only while every one of them still holds the same address. */
#include <errno.h>
#include <unwind.h>

#include "probe.h"

enum { MAX_FRAMES = 512, PATH_BITS = 12, PATH_WORDS = 1 << 19 };

struct frame {
  uint64_t slot, address;
};

struct path {
  struct path *next;
  struct node *from, *node;
  uint64_t address;
  place region;
  uint32_t depth, unloads;
  struct frame frames[]; /* the innermost first */
};

struct paths {
  struct path *buckets[1 << PATH_BITS];
  size_t used;
  uint64_t words[PATH_WORDS];
};

/* Each frame holds a return address in a function. That of the last lies in the function which is already open, or in
 * the one that started the thread. */
struct walk {
  uint64_t from, boundary;
  uint32_t depth;
  struct frame frames[MAX_FRAMES];
};

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *argument) {
  struct walk *w = argument;
  uint64_t slot = _Unwind_GetCFA(context) - 8, address = _Unwind_GetIP(context);
  if (slot < w->from) return _URC_NO_REASON;
  if (slot >= w->boundary || !address || w->depth == MAX_FRAMES) return _URC_END_OF_STACK;
  w->frames[w->depth++] = (struct frame){slot, address};
  return _URC_NO_REASON;
}

static uint64_t boundary_of(const struct node *n) { return n->kind == NODE_FUNCTION ? n->slot : n->boundary; }

static struct node *walk(struct thread *t, struct walk *w, uint64_t slot) {
  int error = errno;
  w->from = slot;
  w->boundary = boundary_of(t->current);
  w->depth = 0;
  _Unwind_Backtrace(step, w);
  errno = error;
  struct node *n = t->current;
  for (uint32_t i = w->depth; n && i > 1; i--) n = child_of(t, n, NODE_FRAME, w->frames[i - 2].address, 0);
  return n;
}

struct node *frames_to(struct thread *t, uint64_t slot) {
  struct walk w;
  return walk(t, &w, slot);
}

static struct path **path_bucket(struct paths *paths, struct node *from, uint64_t slot) {
  uint64_t key = *(uint64_t *)slot + (slot << 17) + ((uint64_t)from << 5);
  return &paths->buckets[key * 0x9e3779b97f4a7c15 >> (64 - PATH_BITS)];
}

__attribute__((noinline)) static struct node *learn(struct thread *t, enum node_kind kind, uint64_t slot,
                                                    uint64_t address, place region) {
  struct walk w;
  struct node *n = walk(t, &w, slot);
  if (!n || !(n = child_of(t, n, kind, address, region))) return NULL;
  struct paths *paths = t->paths ? t->paths : (t->paths = private_memory(sizeof *paths));
  size_t words = (sizeof(struct path) + w.depth * sizeof(struct frame)) / sizeof(uint64_t);
  if (!paths || !w.depth || w.frames[0].slot != slot) return n;
  for (uint32_t i = 0; i < w.depth; i++) {
    /* Past a signal's frame, addresses are not in return slots, and the stack may be another. */
    if (*(uint64_t *)w.frames[i].slot != w.frames[i].address) return n;
  }
  if (paths->used + words > PATH_WORDS) {
    for (size_t i = 0; i < 1 << PATH_BITS; i++) paths->buckets[i] = NULL;
    paths->used = 0;
  }
  struct path *p = (struct path *)&paths->words[paths->used], **bucket = path_bucket(paths, t->current, slot);
  paths->used += words;
  *p = (struct path){*bucket, t->current, n, address, region, w.depth, unloads};
  for (uint32_t i = 0; i < w.depth; i++) p->frames[i] = w.frames[i];
  *bucket = p;
  return n;
}

/* Reading from the inside out stops at the first frame that differs, so it never leaves the stack. */
INLINE bool still_holds(const struct path *p) {
  for (uint32_t i = 0; i < p->depth; i++) {
    if (*(uint64_t *)p->frames[i].slot != p->frames[i].address) return false;
  }
  return p->unloads == unloads;
}

INLINE const struct path *known_path(struct thread *t, uint64_t slot, uint64_t address, place region) {
  for (struct path *p = t->paths ? *path_bucket(t->paths, t->current, slot) : NULL; p; p = p->next) {
    bool same = p->from == t->current && p->region == region && p->address == address && p->frames[0].slot == slot;
    if (likely(same && still_holds(p))) return p;
  }
  return NULL;
}

struct node *node_at(struct thread *t, enum node_kind kind, uint64_t slot, uint64_t address, place region) {
  const struct path *p = known_path(t, slot, address, region);
  return likely(p) ? p->node : learn(t, kind, slot, address, region);
}

uint64_t caller_slot(struct thread *t, uint64_t slot, uint64_t address, place region) {
  const struct path *p = known_path(t, slot, address, region);
  return p && p->depth > 1 ? p->frames[1].slot : boundary_of(t->current);
}
