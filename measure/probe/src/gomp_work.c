/* Wrappers for the loops and sections that libgomp hands out. gcc divides a static loop without calling it. */
#include "omp_probe.h"

__thread bool starts_endless_single;

/* No start takes more than ten words, and those that one lacks are read from its caller's stack and never used. */
typedef uint64_t word;
#define PARAMETERS word a0, word a1, word a2, word a3, word a4, word a5, word a6, word a7, word a8, word a9

__attribute__((noinline)) static const struct binding *begin(enum construct construct, uint64_t slot) {
  const struct binding *b = binding_of(*(uint64_t *)slot);
  struct thread *t = recorder(b);
  enter_scope(t, construct, site_at(t, slot));
  return b;
}

#define START_WRAPPER(name, construct) \
  EXPORT word GOMP_##name(PARAMETERS) { \
    return ((word(*)(PARAMETERS))begin(construct, RETURN_SLOT)->name)(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9); \
  }

#define LOOP_WRAPPER(name) START_WRAPPER(name, LOOP)
LOOP_STARTS(LOOP_WRAPPER)
START_WRAPPER(sections_start, SECTIONS)
START_WRAPPER(sections2_start, SECTIONS)

/* The ends that wait are among the barriers in gomp.c. */
#define END_WRAPPER(name, construct) \
  EXPORT void GOMP_##name(void) { \
    const struct binding *b = binding_of(CALLER); \
    leave_construct(self, construct); \
    ((void (*)(void))b->name)(); \
  }

END_WRAPPER(loop_end_nowait, LOOP)
END_WRAPPER(sections_end_nowait, SECTIONS)

EXPORT bool GOMP_single_start(void) {
  starts_endless_single = true;
  bool chosen = ((bool (*)(void))binding_of(CALLER)->single_start)();
  starts_endless_single = false;
  return chosen;
}
