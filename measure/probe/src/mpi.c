/* Times the calls of MPI functions. */
#include "mpi_probe.h"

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

static const struct { const char *symbol, *role; int arguments; } functions[] = {
#define CALL(name, arguments, role, handler, completion) {"PMPI_" #name, role, arguments},
#include "mpi_functions.def"
};
static place regions[MPI_FUNCTIONS];
static __thread bool inside;

word mpi_enter(uint32_t entry, word *a, uint64_t *slot) {
  uint32_t f = entry / 2;
  const char *symbol = functions[f].symbol + !(entry & 1);
  struct scope *s = mpi_scopes;
  while (s && (*slot < s->start || *slot >= s->end)) s = s->next;
  if (!s && !(s = find_scope(*slot, symbol))) return 1;
  if (!s->code[entry] && !(s->code[entry] = symbol_in(s, symbol))) return 1;
  for (int i = REGISTER_ARGUMENTS; i < functions[f].arguments; i++) a[i] = slot[1 + i - REGISTER_ARGUMENTS];
  bool inner = inside;
  struct thread *t = inner ? NULL : this_thread();
  if (t && !regions[f]) regions[f] = define_region(functions[f].symbol + 1, "MPI", 0, "mpi", functions[f].role);
  struct node *n = enter_region(t, (uint64_t)slot, 0, regions[f]);
  inside = true;
  word result = s->code[entry](a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11], a[12]);
  inside = inner;
  leave_region(t, n);
  return result;
}
