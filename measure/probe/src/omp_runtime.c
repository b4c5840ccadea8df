/* Finds the OpenMP runtime behind the wrappers.
 *
 * A process can hold several: Python packages bring their own copies of libgomp, opened with RTLD_LOCAL. A library's
 * calls must all reach the same one, also those that are not wrapped, so functions are looked up for each caller. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>

#include "omp_probe.h"

const char *const openmp_runtimes[] = {"libgomp", "libomp.", "libomp-", "libomp5", "libiomp5", NULL};

__thread const struct binding *last_binding;

static struct binding *bindings;

bool is_named(const char *path, const char *const *prefixes) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes))) prefixes++;
  return *prefixes;
}

struct search {
  uint64_t address;
  const char *const *prefixes;
  unsigned seen;
  struct library found;
};

static int match(struct dl_phdr_info *info, size_t size, void *argument) {
  (void)size;
  struct search *s = argument;
  s->seen++;
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *header = &info->dlpi_phdr[i];
    uint64_t start = info->dlpi_addr + header->p_vaddr, end = start + header->p_memsz;
    if (header->p_type != PT_LOAD) continue;
    if (s->prefixes ? is_named(info->dlpi_name, s->prefixes) : s->address >= start && s->address < end) {
      s->found = (struct library){start, end, info->dlpi_name, s->seen};
      return 1;
    }
  }
  return 0;
}

static struct library search(uint64_t address, const char *const *prefixes) {
  struct search s = {address, prefixes, 0, {address, address + 1, "", 0}};
  dl_iterate_phdr(match, &s);
  return s.found;
}

struct library library_at(uint64_t address) { return search(address, NULL); }

struct library library_named(const char *const *prefixes) { return search(0, prefixes); }

static void *open_loaded(struct library library) {
  return library.path[0] ? dlopen(library.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void *symbol(void *scope, const char *name, const char *version) {
  void *found = version ? dlvsym(scope, name, version) : NULL;
  return found ? found : dlsym(scope, name);
}

/* Returns the library that a scope gets OpenMP from. One with serial stand-ins may have nothing but locks. */
static struct library runtime_in(void *scope) {
  void *found = dlsym(scope, "GOMP_parallel");
  return library_at((uint64_t)(found ? found : dlsym(scope, "omp_set_lock")));
}

/* The loader prefers a global runtime to a library's own, provided that it was there when the library came. */
static struct library runtime_of(struct library caller) {
  struct library global = runtime_in(RTLD_NEXT), own = {.path = ""};
  void *scope = open_loaded(caller);
  if (scope) {
    own = runtime_in(scope);
    dlclose(scope);
  }
  if (global.order && (!own.order || global.order < own.order || global.order < caller.order)) return global;
  /* A caller without any was only returned to, by a function that ended in a jump. */
  if (!own.order && last_binding) own = library_at((uint64_t)last_binding->parallel);
  return own.order ? own : library_named(openmp_runtimes);
}

/* All at once, since a worker that asked later would wait forever for the loader if its master were in dlopen. */
static void look_up(struct binding *b, void *runtime) {
  b->has_ompt = dlsym(runtime, "__kmpc_fork_call");
  b->thread_number = dlsym(runtime, "omp_get_thread_num");
  b->team_size = dlsym(runtime, "omp_get_num_threads");
#define X(name) b->name = dlsym(runtime, "GOMP_" #name);
  GOMP_FUNCTIONS(X)
#undef X
}

static void look_up_locks(struct binding *b, enum lock_version which, void *runtime, const char *version) {
  /* With both runtimes loaded, a lock's version decides which one gets it. */
  if (!dlvsym(runtime, "omp_set_lock", version) && dlvsym(RTLD_NEXT, "omp_set_lock", version)) runtime = RTLD_NEXT;
#define X(name) \
  b->locks[which].name = symbol(runtime, "omp_" #name, version); \
  b->locks[which].name##_ = symbol(runtime, "omp_" #name "_", version);
  LOCK_ROUTINES(X)
#undef X
}

static struct binding *bind(uint64_t address) {
  static struct binding spare; /* for when memory has run out */
  struct binding *b = private_memory(sizeof *b);
  struct library caller = library_at(address);
  void *runtime = open_loaded(runtime_of(caller)); /* never closed, so that its functions stay where they are */
  if (!b) b = &spare;
  if (!runtime) runtime = RTLD_NEXT;
  look_up(b, runtime);
  look_up_locks(b, GNU_LOCKS, runtime, "OMP_3.0");
  look_up_locks(b, LLVM_LOCKS, runtime, "VERSION");
  dlerror(); /* what is missing is none of the program's business */
  if (b == &spare) return b;
  b->start = caller.start;
  b->end = caller.end;
  b->next = __atomic_load_n(&bindings, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&bindings, &b->next, b, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
  }
  return b;
}

/* Another library, with another runtime, may come to lie where one was. */
void forget_unloaded_callers(void) {
  for (struct binding *b = __atomic_load_n(&bindings, __ATOMIC_ACQUIRE); b; b = b->next) {
    if (b->end && !library_at(b->start).order) b->end = 0;
  }
}

const struct binding *find_binding(uint64_t caller) {
  struct binding *b = __atomic_load_n(&bindings, __ATOMIC_ACQUIRE);
  while (b && (caller < b->start || caller >= b->end)) b = b->next;
  if (!b) {
    int error = errno;
    b = bind(caller);
    errno = error;
  }
  return last_binding = b;
}
