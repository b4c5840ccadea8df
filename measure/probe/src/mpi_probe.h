/* What the parts that measure MPI share. They are built without mpi.h, once for all MPIs: every argument of an MPI
 * function is an integer or a pointer, so it is passed on as a word. */
#ifndef CUBIST_MPI_PROBE_H
#define CUBIST_MPI_PROBE_H

#include "probe.h"

#pragma GCC visibility push(hidden)

/* An argument. Where it is an int, its upper half is arbitrary. */
typedef uint64_t word;
typedef word (*mpi_code)(word, ...);

enum { REGISTER_ARGUMENTS = 6, MAX_ARGUMENTS = 13 };

enum mpi_function_index {
#define CALL(name, ...) INDEX_##name,
#include "mpi_functions.def"
#undef CALL
  MPI_FUNCTIONS
};

/* An entry is a function's index times 2, plus 1 for its name in the profiling interface. */
enum { MPI_ENTRIES = 2 * MPI_FUNCTIONS };

/* mpi_library.c */

/* A scope holds the functions that some range of code would have called without the probe. */
struct scope {
  uint64_t start, end;
  struct scope *next;
  void *library;
  mpi_code code[MPI_ENTRIES];
};

extern struct scope *mpi_scopes;

/* Returns null if no MPI is loaded. */
struct scope *find_scope(uint64_t caller, const char *symbol);
/* Returns null if the scope lacks the symbol. */
void *symbol_in(const struct scope *scope, const char *symbol);

#pragma GCC visibility pop

#endif
