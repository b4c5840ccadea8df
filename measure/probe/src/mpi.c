/* Makes a region of each call that the program makes to MPI. */
#include <string.h>

#include "mpi_probe.h"

/* Score-P's roles */
#define FUNCTION "function"
#define POINT_TO_POINT "point2point"
#define BARRIER "barrier"
#define ONE_TO_ALL "one2all"
#define ALL_TO_ONE "all2one"
#define ALL_TO_ALL "all2all"
#define OTHER_COLLECTIVE "other collective"
#define RMA "rma"
#define ATOMIC "atomic"
#define ALLOCATE "allocate"
#define FILE_IO "file_io"
#define FILE_METADATA "file_io metadata"

#define CALL(name, arguments, role, handle, ...) handler handle;
#include "mpi_functions.def"
#undef CALL

static const struct function {
  const char *name, *symbols[2], *role;
  handler *handle;
  uint8_t arguments, completion;
  bool large;
} functions[] = {
#define CALL(name, arguments, role, handle, completion, large) \
  {"MPI_" #name, {"MPI_" #name, "PMPI_" #name}, role, handle, arguments, completion, large},
#define FORTRAN(name, routine, arguments) \
  {"MPI_" #name, {"mpi_" #routine "_", "mpi_" #routine "_f08_"}, FUNCTION, mpi_plain, arguments, BLOCKING, false},
#include "mpi_functions.def"
#include "mpi_fortran.def"
};

/* The call that the thread is in. MPI calls its own functions, and so do other tools. */
static __thread struct {
  uint64_t *slot, caller;
  struct node *node;
} outer;

/* An error handler may have left that call by an exception or longjmp, which its return slot gives away. */
INLINE bool is_inner(const uint64_t *slot) { return slot < outer.slot && *outer.slot == outer.caller; }

/* Open MPI's Fortran bindings ask for the lengths of the arrays that they convert. */
INLINE bool is_incidental(uint32_t index, uint64_t caller) {
  bool query = index == INDEX_Comm_size || index == INDEX_Comm_remote_size || index == INDEX_Cartdim_get;
  return query && called_by_binding(caller, functions[index].name);
}

INLINE place region_of(uint32_t index) {
  static place regions[MPI_FUNCTIONS];
  const struct function *f = &functions[index];
  if (unlikely(!regions[index])) publish(regions[index], define_region(f->name, "MPI", 0, "mpi", f->role));
  return regions[index];
}

/* A program can find functions that its MPI lacks in the probe, through weak symbols or dlsym. */
__attribute__((cold)) static word answer_without_library(uint32_t index, word *args) {
  enum { FAILURE = 16 }; /* an error class in every ABI */
  static bool warned;
  if (index == INDEX_Initialized || index == INDEX_Finalized) {
    *(int *)args[0] = false;
    return 0;
  }
  if (this_thread() && !__atomic_test_and_set(&warned, __ATOMIC_RELAXED)) {
    char sentence[128] = "No loaded library has ";
    add_note(NOTE_WARNING, strcat(strcat(sentence, functions[index].name), ", so the program's call of it failed."), 0);
  }
  return FAILURE;
}

void mpi_plain(struct call *c) { forward(c); }

__attribute__((weak)) void set_recording(bool on);

void mpi_pcontrol(struct call *c) {
  int level = (int)c->args[0];
  forward(c);
  leave_region(self, c->node); /* first, since the time without recording must not lie inside it */
  c->node = NULL;
  if (set_recording && (level == 0 || level == 1)) set_recording(level);
}

/* The first arguments have been stored, and the others still follow the return slot. */
__attribute__((used)) word mpi_enter(uint32_t entry, word args[MAX_ARGUMENTS], uint64_t *slot) {
  uint32_t index = entry / 2;
  const struct function *f = &functions[index];
  struct scope *scope = scope_of(*slot);
  if (unlikely(!scope || !scope->code[entry]) && !(scope = bind_entry(*slot, entry, f->symbols[entry % 2]))) {
    return answer_without_library(index, args);
  }
  for (int i = REGISTER_ARGUMENTS; i < f->arguments; i++) args[i] = slot[1 + i - REGISTER_ARGUMENTS];
  struct call c = {args, args + f->arguments - 1, scope->code[entry], 0, NULL, f->completion, f->large, false, 0};
  if (unlikely(index == INDEX_Comm_free || index == INDEX_Comm_disconnect)) forget_ranks();

  struct thread *t = is_inner(slot) || is_incidental(index, *slot) ? NULL : this_thread();
  if (unlikely(!t)) {
    forward(&c);
    return c.result;
  }
  if (unlikely(outer.slot)) leave_region(t, outer.node);
  outer.node = c.node = enter_region(t, (uint64_t)slot, 0, region_of(index));
  outer.caller = *slot;
  outer.slot = slot;
  if (unlikely(!world_known) && scope->understood) learn_world();
  c.traced = is_traced(t) && world_known;
  if (likely(scope->understood) || index == INDEX_Pcontrol) f->handle(&c);
  else forward(&c);
  outer.slot = NULL;
  leave_region_at(t, c.node, end_of(&c));
  return c.result;
}
