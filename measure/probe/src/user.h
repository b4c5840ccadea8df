/* What the parts of the probe that serve a program's own marks share. */
#ifndef CUBIST_USER_H
#define CUBIST_USER_H

#include "probe.h"

#pragma GCC visibility push(hidden)

/* user_marks.c */

/* Fortran's text does not end in a NUL. */
struct text {
  const char *start;
  size_t length;
};

/* A negative length stands for a text that ends in a NUL. */
struct text text_from(const char *start, int length);
struct text name_from(const char *start, int length);

enum mark_kind {
  MARK_HANDLED,   /* a region with a handle */
  MARK_NAMED,     /* a region that is known by its name alone */
  MARK_ITERATION, /* one visit of a dynamic region */
  MARK_COUNTER,   /* of a dynamic region's visits on the thread whose index is its line */
  MARK_KEY,       /* the name of a parameter */
  MARK_VALUE,     /* a parameter with one value, as NODE_PARAMETER describes it */
  MARK_METRIC,    /* as NODE_METRIC describes it */
  MARK_TOPOLOGY,
};

/* A mark exists once in a process, so its place tells it from all others. */
struct mark {
  struct region region;
  place next;
  uint64_t seal; /* tells it from any other record, and from text */
  place place;
  uint32_t parts;  /* of a key or a counter: how many values or iterations have nodes */
  uint64_t visits; /* of a counter, recorded or not */
  place grid;      /* of a topology: a struct grid_place without coordinates */
  uint8_t kind;
  bool dynamic, only;
};

struct description {
  enum mark_kind kind;
  struct text name, file;
  int line;
  const char *role;
  bool dynamic;
};

/* Returns null if the mark has not been made. */
struct mark *find_mark(const struct description *d);
/* Returns the mark, which it makes if need be, or null when there is no room. */
struct mark *mark_of(const struct description *d);
/* Returns the mark that a handle stands for, or null if the handle holds anything else. */
struct mark *mark_at(uint64_t handle);

/* user_values.c */

void init_metric(uint64_t *handle, const char *name, const char *unit, const int *type, int name_length,
                 int unit_length);
void add_to_metric(const uint64_t *handle, const double *value);
void create_topology(uint64_t *handle, const char *name, int length);
void add_dimension(const uint64_t *handle, const int *size, const int *periodic, const char *name, int length);
void set_coordinates(const uint64_t *handle, const int *count, const int *coordinates);

/* recording.c */

void set_recording(bool on);
bool is_recording(void);
/* Returns whether `--only` names a region. */
bool is_only(const char *name);
/* A thread calls these before it begins such a region, and after it has ended one. */
void begin_only(struct thread *t);
void end_only(struct thread *t);
/* Has the time from now on count as unrecorded, if recording is off. */
void start_gap(struct thread *t);
bool is_gap(const struct node *n);
/* Whether recording has ever been off, so that a region's beginning may have been missed. */
extern bool had_gap;

#pragma GCC visibility pop

#endif
