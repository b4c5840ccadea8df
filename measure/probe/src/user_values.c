/* The metrics and the Cartesian topologies that a program reports itself. Arguments are passed as in user.c. */
#include <string.h>

#include "notes.h"
#include "user.h"

static struct mark *marked(const uint64_t *handle, enum mark_kind kind) {
  struct mark *m = this_thread() ? mark_at(__atomic_load_n(handle, __ATOMIC_ACQUIRE)) : NULL;
  return m && m->kind == kind ? m : NULL;
}

void init_metric(uint64_t *handle, const char *name, const char *unit, const int *type, int name_length,
                 int unit_length) {
  enum { TYPE_DOUBLE = 2 };
  if (!this_thread()) return;
  struct mark *m = mark_of(&(struct description){
      MARK_METRIC, name_from(name, name_length), text_from(unit, unit_length), *type != TYPE_DOUBLE, NULL, false});
  if (m) publish(*handle, m->place);
}

void add_to_metric(const uint64_t *handle, const double *value) {
  struct mark *m = marked(handle, MARK_METRIC);
  if (!m || self->muted) return;
  close_from(self, RETURN_SLOT);
  struct node *n = node_at(self, NODE_METRIC, RETURN_SLOT, 0, m->place);
  typedef double __attribute__((may_alias)) sum;
  if (n) *(sum *)n->amounts += *value;
}

void create_topology(uint64_t *handle, const char *name, int length) {
  if (!this_thread()) return;
  struct description d = {MARK_TOPOLOGY, name_from(name, length), text_from("", -1), 0, NULL, false};
  struct mark *m = mark_of(&d);
  if (!m || (!m->grid && !(m->grid = allocate(sizeof(struct grid_place))))) return;
  *(struct grid_place *)at(m->grid) = (struct grid_place){.name = m->region.name};
  publish(*handle, m->place);
}

void add_dimension(const uint64_t *handle, const int *size, const int *periodic, const char *name, int length) {
  struct mark *m = marked(handle, MARK_TOPOLOGY);
  struct grid_place *grid = m ? at(m->grid) : NULL;
  if (!grid || grid->dimensions == MAX_DIMENSIONS) return;
  struct text text = text_from(name, length);
  grid->sizes[grid->dimensions] = *size;
  grid->periodic[grid->dimensions] = *periodic;
  grid->names[grid->dimensions++] = copy_text(text.start, text.length);
}

/* Returns the place that a thread has been given in a topology, or null. */
static struct grid_place *earlier_place(const struct grid_place *wanted) {
  for (const struct note *n = at(segment->notes); n != at(0); n = at(n->previous)) {
    struct grid_place *grid = at(n->value);
    if (n->kind == NOTE_TOPOLOGY && grid->name == wanted->name && grid->thread == wanted->thread) return grid;
  }
  return NULL;
}

void set_coordinates(const uint64_t *handle, const int *count, const int *coordinates) {
  struct mark *m = marked(handle, MARK_TOPOLOGY);
  if (!m) return;
  struct grid_place grid = *(struct grid_place *)at(m->grid);
  bool fits = *count == grid.dimensions;
  for (int i = 0; fits && i < *count; i++) fits = coordinates[i] >= 0 && coordinates[i] < grid.sizes[i];
  if (!fits) {
    static bool told;
    if (!told) add_note(NOTE_WARNING, "Coordinates that do not fit into their topology were left out.", 0);
    told = true;
    return;
  }
  grid.thread = self->index + 1;
  memcpy(grid.coordinates, coordinates, *count * sizeof *coordinates);
  struct grid_place *earlier = earlier_place(&grid);
  if (earlier) *earlier = grid;
  else add_record(NOTE_TOPOLOGY, &grid, sizeof grid);
}
