/* The hooks that instrumented functions call. This file is compiled to use no vector register, and gcc's hooks keep the
 * others too, since they run between a function and its arguments or result. */
#include "probe.h"

#define PRESERVING __attribute__((no_caller_saved_registers))

struct entry {
  uint64_t address;
  struct node *node;
};

static void make_node(void *argument) {
  struct entry *entry = argument;
  struct thread *t = this_thread();
  entry->node = t && !t->muted ? child_of(t, t->current, NODE_FUNCTION, entry->address, 0) : NULL;
}

/* Everything but an untimed visit of a known node. */
PRESERVING __attribute__((noinline)) static void enter_slowly(uint64_t address, uint64_t slot) {
  struct thread *t = self;
  struct node *n = NULL;
  if (likely(t)) {
    close_from(t, slot);
    if (unlikely(t->muted)) return;
    n = find_node(t, t->current, address, 0);
  }
  if (unlikely(!n)) {
    struct entry entry = {address, NULL};
    if (switched_off || (t && segment->node_count >= MAX_NODES)) return;
    call_preserving(make_node, &entry);
    if (!(n = entry.node)) return;
    t = self;
  }
  n->boundary = slot;
  start_timing(t, n, now_for(n));
  push(t, n, slot);
  trace_timed(t, TAG_ENTER, n, n->entered);
}

INLINE void enter(uint64_t address, uint64_t slot) {
  struct thread *t = self;
  if (likely(t && t->current->slot > slot && !t->muted)) {
    struct node *n = *bucket_of(t, t->current, address, 0);
    while (likely(n) && unlikely(n->address != address || n->parent != t->current)) n = n->next;
    if (likely(n && n->skip > 0)) {
      n->skip--;
      n->entered = -segment->pulse;
      push(t, n, slot);
      return;
    }
  }
  enter_slowly(address, slot);
}

PRESERVING __attribute__((noinline)) static void leave_slowly(uint64_t slot) { close_from(self, slot); }

INLINE void leave(uint64_t slot) {
  struct thread *t = self;
  if (unlikely(!t)) return;
  struct node *n = t->current;
  if (likely(n->slot == slot && n->entered == -segment->pulse)) t->current = n->up;
  else leave_slowly(slot);
}

/* gcc calls these first and last in a function, so the function's return slot lies just above their own. */

EXPORT PRESERVING void __fentry__(void) { enter((uint64_t)__builtin_return_address(0), RETURN_SLOT + 8); }

EXPORT PRESERVING void __return__(void) { leave(RETURN_SLOT + 8); }

/* clang calls these from inside the function's frame, so its return slot has to be searched for. */

static __thread uint32_t frame_words[256];

EXPORT void __cyg_profile_func_enter(void *function, void *call_site) {
  void **stack = __builtin_dwarf_cfa();
  uint32_t *words = &frame_words[(uint64_t)function >> 4 & 255];
  /* Only a distance that was found for this function is sure to lie inside its frame. */
  static __thread void *owners[256];
  void **owner = &owners[words - frame_words];
  if (unlikely(*owner != function || stack[*words] != call_site)) {
    for (*words = 0; stack[*words] != call_site;) ++*words;
    *owner = function;
  }
  enter((uint64_t)function, (uint64_t)&stack[*words]);
}

EXPORT void __cyg_profile_func_exit(void *function, void *call_site) {
  (void)call_site;
  struct thread *t = self;
  if (unlikely(!t || t->muted)) return;
  for (struct node *n = t->current; n != t->base; n = n->up) {
    if (likely(n->address == (uint64_t)function && n->kind == NODE_FUNCTION)) {
      leave(n->slot);
      return;
    }
  }
}
