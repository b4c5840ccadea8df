/* Wrappers for the lock routines of both runtimes, from C and Fortran. OMPT would not do for libomp, whose older
 * versions report a failed test like a wait that never ends.
 *
 * Each is defined under libgomp's current symbol version and under libomp's. Programs from before OpenMP 3.0, whose
 * nestable locks are smaller, ask for a third and so go past the probe. */
#include "omp_probe.h"

/* Only the tests have a result. A routine is missing if the program refers to it weakly and has no runtime. */
static int call(enum construct construct, uint64_t slot, int (*routine)(void *), void *lock) {
  if (unlikely(!routine)) return 1;
  struct thread *t = this_thread();
  struct node *n = enter_construct(t, construct, (struct site){site_at(t, slot).slot, 0});
  bool traced = n && is_traced(t), nestable = construct >= LOCK_init_nest_lock;
  enum construct action = nestable ? construct - LOCK_init_nest_lock + LOCK_init_lock : construct;
  if (traced && action == LOCK_unset_lock) trace_release(t, (uint64_t)lock, nestable);
  int result = routine(lock);
  if (traced && (action == LOCK_set_lock || (action == LOCK_test_lock && result))) {
    trace_acquire(t, (uint64_t)lock, nestable, now());
  }
  leave_region(t, n);
  return result;
}

#define WRAPPER(construct, name, which, version) \
  EXPORT int cubist_##which##_##name(void *lock) { \
    return call(construct, RETURN_SLOT, binding_of((uint64_t)__builtin_return_address(0))->locks[which].name, lock); \
  } \
  __asm__(".symver cubist_" #which "_" #name ", omp_" #name version);

#define X(name) \
  WRAPPER(LOCK_##name, name, GNU_LOCKS, "@@OMP_3.0") \
  WRAPPER(LOCK_##name, name##_, GNU_LOCKS, "@@OMP_3.0") \
  WRAPPER(LOCK_##name, name, LLVM_LOCKS, "@VERSION") \
  WRAPPER(LOCK_##name, name##_, LLVM_LOCKS, "@VERSION")
LOCK_ROUTINES(X)
