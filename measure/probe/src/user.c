/* User regions, iterations and parameters, and the table through which programs built by `cubist cc` reach the probe.
 *
 * One set of functions serves C and Fortran, so they take arguments as Fortran passes them: by reference, and then the
 * length of each text. C passes a negative length. A region's line and type share one argument, since a seventh would
 * be pushed, and move the return slot away from that of the caller's other calls. */
#define _GNU_SOURCE
#include "user.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* These bound the call tree of a long run, and of one that never ends its regions. */
enum { MAX_ITERATIONS = 1000, MAX_VALUES = 1000, MAX_NESTING = 1000 };

/* The bits of a region's type. */
enum { TYPE_FUNCTION = 1, TYPE_LOOP = 2, TYPE_DYNAMIC = 4, TYPE_PHASE = 8, TYPES = 16 };

enum misuse { NOT_OPEN, OUT_OF_ORDER, TOO_DEEP, MISUSES };

static void complain(enum misuse misuse, struct text name) {
  static const char *const sentences[MISUSES] = {
      "was ended while it was not open. A region ends at the latest with the function that began it.",
      "was ended before a region inside it, which was ended too.",
      "was left out, since too many regions around it have not been ended.",
  };
  static bool told[MISUSES];
  if (told[misuse]) return;
  told[misuse] = true;
  char warning[256];
  snprintf(warning, sizeof warning, "The user region “%.*s” %s", name.length < 100 ? (int)name.length : 100,
           name.start, sentences[misuse]);
  add_note(NOTE_WARNING, warning, 0);
}

static void complain_of(enum misuse misuse, const struct mark *m) {
  complain(misuse, text_from(at(m->region.name), -1));
}

static const char *role_of(int type) {
  if (type & TYPE_DYNAMIC) return "dynamic";
  if (type & TYPE_PHASE) return "phase";
  if (type & TYPE_LOOP) return "loop";
  return type & TYPE_FUNCTION ? "function" : "user";
}

static struct mark *describe(enum mark_kind kind, struct text name, int line_and_type, struct text file) {
  int line = line_and_type / TYPES, type = line_and_type % TYPES;
  return mark_of(&(struct description){kind, name, file, line, role_of(type), type & TYPE_DYNAMIC});
}

/* Returns the mark of a node, or null if the program did not ask for that node. */
static struct mark *mark_in(const struct node *n) { return mark_at(n->region); }

/* Opens a node that lasts as long as the one that is open. */
static void subdivide(struct thread *t, enum node_kind kind, const struct mark *m) {
  struct node *whole = t->current;
  if (!m) return;
  struct node *part = open_node(t, child_of(t, whole, kind, 0, m->place), whole->slot, now());
  if (part) part->boundary = whole->boundary;
}

/* Counts a visit of a dynamic region. Its node cannot, since an unrolled loop has several. */
static struct mark *count_visit(struct thread *t, const struct mark *m) {
  struct text name = text_from(at(m->region.name), -1);
  struct mark *counter = mark_of(&(struct description){MARK_COUNTER, name, text_from("", -1), t->index, NULL, false});
  if (counter) counter->visits++;
  return counter;
}

/* Iterations are named as in Score-P's profiles, so that the two can be compared. */
static void begin_iteration(struct thread *t, struct mark *counter) {
  char name[32] = "iteration=other";
  if (counter->parts < MAX_ITERATIONS) {
    counter->parts++;
    snprintf(name, sizeof name, "iteration=%" PRIu64, counter->visits - 1);
  }
  struct description d = {MARK_ITERATION, text_from(name, -1), text_from("", -1), 0, "dynamic", false};
  subdivide(t, NODE_REGION, mark_of(&d));
}

static bool is_too_deep(struct thread *t) {
  int depth = 0;
  for (struct node *n = t->current; depth < MAX_NESTING && mark_in(n); n = n->up) depth++;
  return depth == MAX_NESTING;
}

static void begin(struct thread *t, const struct mark *m, uint64_t slot) {
  if (!m) return;
  if (m->only) begin_only(t);
  if (is_too_deep(t)) {
    complain_of(TOO_DEEP, m);
    return;
  }
  struct mark *counter = m->dynamic ? count_visit(t, m) : NULL;
  finish_work();
  struct node *n = enter_region(t, slot, 0, m->place);
  if (!n) return;
  /* The region outlives this call, and what its function calls next has a return slot in the place of this one. */
  n->slot = n->up->slot;
  n->boundary = slot + 8;
  if (counter) begin_iteration(t, counter);
}

/* Returns the innermost open node of a region. It looks no further than an OpenMP construct or an MPI call, which
 * only their wrappers may end. */
static struct node *open_node_of(struct thread *t, const struct mark *m, bool *in_order) {
  for (struct node *n = t->current; n != t->base; n = n->up) {
    const struct mark *inner = mark_in(n);
    if (inner == m) return n;
    if (!inner && n->kind != NODE_FUNCTION && !is_gap(n)) break;
    if (inner && inner->kind != MARK_VALUE && inner->kind != MARK_ITERATION) *in_order = false;
  }
  return NULL;
}

static void end(struct thread *t, const struct mark *m, uint64_t slot) {
  bool in_order = true;
  close_from(t, slot);
  struct node *n = open_node_of(t, m, &in_order);
  if (n) close_through(t, n, now_in_order());
  if (n) start_gap(t);
  if (n && !in_order) complain_of(OUT_OF_ORDER, m);
  if (!n && !had_gap && !t->muted && !segment->full) complain_of(NOT_OPEN, m);
  if (m->only) end_only(t);
}

static struct mark *value_of(struct text key, struct text value, bool numeric) {
  struct description d = {MARK_VALUE, key, value, numeric, NULL, false};
  struct mark *known = find_mark(&d);
  if (known) return known;
  struct mark *counter = mark_of(&(struct description){MARK_KEY, key, text_from("", -1), 0, NULL, false});
  if (counter && counter->parts < MAX_VALUES) {
    __atomic_fetch_add(&counter->parts, 1, __ATOMIC_RELAXED);
  } else {
    d.file = text_from("other", -1);
    d.line = 0;
  }
  return mark_of(&d);
}

/* Ends an earlier value of the same parameter in the visit that is open, and returns whether there was one. */
static bool end_value(struct thread *t, const struct mark *value) {
  for (struct node *n = t->current; n->kind == NODE_PARAMETER; n = n->up) {
    if (strcmp(at(mark_in(n)->region.name), at(value->region.name))) continue;
    close_through(t, n, now());
    return true;
  }
  return false;
}

static void set_parameter(struct text key, struct text text, bool numeric, uint64_t slot) {
  struct thread *t = this_thread();
  struct mark *value = t && !t->muted ? value_of(key, text, numeric) : NULL;
  if (!value) return;
  close_from(t, slot);
  bool replaces = end_value(t, value);
  struct node *whole = t->current;
  subdivide(t, NODE_PARAMETER, value);
  /* Both nodes stand for one region, which has had one visit. */
  if (!replaces && t->current != whole && whole != t->base) whole->visits--;
}

static void init_region(uint64_t *handle, const char *name, const int *line_and_type, const char *file,
                        int name_length, int file_length) {
  if (!this_thread() || mark_at(__atomic_load_n(handle, __ATOMIC_ACQUIRE))) return;
  struct mark *m = describe(MARK_HANDLED, name_from(name, name_length), *line_and_type, text_from(file, file_length));
  if (m) publish(*handle, m->place);
}

static void enter_handle(const uint64_t *handle) {
  if (this_thread()) begin(self, mark_at(*handle), RETURN_SLOT);
}

static void begin_handle(uint64_t *handle, const char *name, const int *line_and_type, const char *file,
                         int name_length, int file_length) {
  init_region(handle, name, line_and_type, file, name_length, file_length);
  if (this_thread()) begin(self, mark_at(*handle), RETURN_SLOT);
}

static void end_handle(const uint64_t *handle) {
  struct mark *m = this_thread() ? mark_at(*handle) : NULL;
  if (m) end(self, m, RETURN_SLOT);
}

static void begin_name(const char *name, const int *line_and_type, const char *file, int name_length, int file_length) {
  if (!this_thread()) return;
  begin(self, describe(MARK_NAMED, name_from(name, name_length), *line_and_type, text_from(file, file_length)),
        RETURN_SLOT);
}

static void end_name(const char *name, int length) {
  if (!this_thread()) return;
  struct description d = {.kind = MARK_NAMED, .name = name_from(name, length)};
  struct mark *m = find_mark(&d);
  if (m) end(self, m, RETURN_SLOT);
  else complain(NOT_OPEN, d.name);
}

static void set_signed(const char *key, const int64_t *value, int length) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRId64, *value);
  set_parameter(text_from(key, length), text_from(digits, -1), true, RETURN_SLOT);
}

static void set_unsigned(const char *key, const uint64_t *value, int length) {
  char digits[24];
  snprintf(digits, sizeof digits, "%" PRIu64, *value);
  set_parameter(text_from(key, length), text_from(digits, -1), true, RETURN_SLOT);
}

static void set_text(const char *key, const char *value, int key_length, int value_length) {
  set_parameter(text_from(key, key_length), text_from(value, value_length), false, RETURN_SLOT);
}

static void switch_recording(const int *on) {
  if (this_thread()) close_from(self, RETURN_SLOT);
  set_recording(*on);
}

static void ask_recording(int *on) { *on = is_recording(); }

void __fentry__(void), __return__(void);
void __cyg_profile_func_enter(void *, void *), __cyg_profile_func_exit(void *, void *);

/* Built programs rely on this order, which is that of hooks.c in package compile. Another order needs another name. */
EXPORT void *const cubist_hooks_1[] = {
    __fentry__, __return__, __cyg_profile_func_enter, __cyg_profile_func_exit,
    init_region, enter_handle, begin_handle, end_handle, begin_name, end_name,
    set_signed, set_unsigned, set_text, switch_recording, ask_recording,
    init_metric, add_to_metric, create_topology, add_dimension, set_coordinates,
};
