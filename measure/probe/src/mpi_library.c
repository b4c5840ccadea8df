/* Finds the MPI library that a piece of code would have called without the probe.
 *
 * That is usually the next one in the loader's global scope. But Python opens its extensions with RTLD_LOCAL, and then
 * one of them can have a real MPI while another has a serial stub. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>

#include "mpi_probe.h"

struct scope *mpi_scopes;

static void *foreign_symbol(void *library, const char *symbol) {
  Dl_info found, probe;
  void *address = dlsym(library, symbol);
  if (!address) dlerror(); /* or the program would take this error for its own */
  bool ours = address && dladdr(address, &found) && dladdr(&mpi_scopes, &probe) && found.dli_fbase == probe.dli_fbase;
  return ours ? NULL : address;
}

void *function_in(const struct scope *scope, const char *symbol) { return foreign_symbol(scope->library, symbol); }

void *variable_in(const struct scope *scope, const char *symbol) {
  void *copy = foreign_symbol(RTLD_DEFAULT, symbol); /* a program holds its own copies of a library's variables */
  return copy ? copy : foreign_symbol(scope->library, symbol);
}

/* A search for the loaded object that holds an address or, without one, for that at some position. */
struct object {
  uint64_t address, start, end;
  int position;
  char name[PATH_MAX];
};

static int match_object(struct dl_phdr_info *info, size_t size, void *wanted) {
  (void)size;
  struct object *o = wanted;
  bool found = !o->address && o->position-- == 0;
  for (int i = 0; !found && i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *header = &info->dlpi_phdr[i];
    uint64_t start = info->dlpi_addr + header->p_vaddr, end = start + header->p_memsz;
    if ((found = header->p_type == PT_LOAD && o->address >= start && o->address < end)) o->start = start, o->end = end;
  }
  if (found) strncat(o->name, info->dlpi_name, sizeof o->name - 1);
  return found;
}

/* Returns a handle of a loaded object if it or a dependency has a symbol. The handle keeps both loaded. */
static void *open_if_having(const struct object *o, const char *symbol) {
  void *library = o->name[0] ? dlopen(o->name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (!library) dlerror();
  if (!library || foreign_symbol(library, symbol)) return library;
  dlclose(library);
  return NULL;
}

/* After a tail call, the return address is not in the object that was linked to MPI. */
static void *any_library_having(const char *symbol) {
  for (int position = 0;; position++) {
    struct object o = {.position = position};
    if (!dl_iterate_phdr(match_object, &o)) return NULL;
    void *library = open_if_having(&o, symbol);
    if (library) return library;
  }
}

static struct scope *add_scope(uint64_t start, uint64_t end, void *library) {
  /* The first needs no memory, so that a process which has run out of it can still call MPI. */
  static struct scope first;
  static bool first_taken;
  struct scope *scope = __atomic_test_and_set(&first_taken, __ATOMIC_RELAXED) ? private_memory(sizeof *scope) : &first;
  if (!scope) return &first;
  scope->start = start;
  scope->end = end;
  scope->library = library;
  scope->understood = adopt_abi(scope);
  struct scope **last = &mpi_scopes, *next = NULL;
  while (!__atomic_compare_exchange_n(last, &next, scope, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE)) {
    last = &next->next;
    next = NULL;
  }
  return scope;
}

static struct scope *new_scope(uint64_t caller, const char *symbol) {
  if (foreign_symbol(RTLD_NEXT, "PMPI_Init")) return add_scope(0, UINT64_MAX, RTLD_NEXT);
  struct object o = {.address = caller, .start = caller, .end = caller + 1};
  dl_iterate_phdr(match_object, &o);
  void *library = foreign_symbol(RTLD_NEXT, symbol) ? RTLD_NEXT : open_if_having(&o, symbol);
  if (!library) library = any_library_having(symbol);
  return library ? add_scope(o.start, o.end, library) : NULL;
}

struct scope *bind_entry(uint64_t caller, uint32_t entry, const char *symbol) {
  int error = errno;
  struct scope *scope = scope_of(caller);
  if (scope || (scope = new_scope(caller, symbol))) {
    void *code = function_in(scope, symbol);
    /* Fortran's bindings can be local where MPI itself is global. */
    void *library = code ? NULL : any_library_having(symbol);
    publish(scope->code[entry], (mpi_code)(library ? foreign_symbol(library, symbol) : code));
  }
  errno = error;
  return scope && scope->code[entry] ? scope : NULL;
}

bool called_by_binding(uint64_t caller, const char *function) {
  enum { SITES = 251 };
  static uint64_t sites[SITES]; /* an address times 2, plus the answer, since dladdr is slow */
  uint64_t site = __atomic_load_n(&sites[caller % SITES], __ATOMIC_RELAXED);
  if (site / 2 != caller) {
    Dl_info in;
    site = 2 * caller + (dladdr((void *)caller, &in) && in.dli_sname && strstr(in.dli_fname, "libmpi_mpifh") &&
                         !strcasestr(in.dli_sname, function));
    __atomic_store_n(&sites[caller % SITES], site, __ATOMIC_RELAXED);
  }
  return site % 2;
}
