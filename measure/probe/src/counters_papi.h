/* Loads whichever PAPI the system has, without its header. The probe and `cubist counters` both include this file. */
#ifndef CUBIST_COUNTERS_PAPI_H
#define CUBIST_COUNTERS_PAPI_H

#include <dlfcn.h>
#include <stddef.h>
#include <stdio.h>

enum { PAPI_OK = 0, PAPI_NULL = -1, NEWEST_PAPI = 9, OLDEST_PAPI = 5, PAPI_MINOR_VERSIONS = 10 };

#define PAPI_FUNCTIONS(X)                                                                                              \
  X(int, library_init, (int))                                                                                          \
  X(char *, strerror, (int))                                                                                           \
  X(int, thread_init, (unsigned long (*)(void)))                                                                       \
  X(int, unregister_thread, (void))                                                                                    \
  X(int, event_name_to_code, (const char *, int *))                                                                    \
  X(int, get_event_component, (int))                                                                                   \
  X(int, create_eventset, (int *))                                                                                     \
  X(int, add_event, (int, int))                                                                                        \
  X(int, start, (int))                                                                                                 \
  X(int, read, (int, long long *))                                                                                     \
  X(int, stop, (int, long long *))                                                                                     \
  X(int, cleanup_eventset, (int))                                                                                      \
  X(int, destroy_eventset, (int *))                                                                                    \
  X(int, num_components, (void))                                                                                       \
  X(int, enum_cmp_event, (int *, int, int))                                                                            \
  X(int, get_event_info, (int, void *))

struct papi {
#define DECLARE(result, name, parameters) result(*name) parameters;
  PAPI_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* The name without a version comes only with PAPI's development files. */
static inline void *open_papi(void) {
  void *library = dlopen("libpapi.so", RTLD_NOW);
  for (int major = NEWEST_PAPI; major >= OLDEST_PAPI; major--) {
    for (int minor = PAPI_MINOR_VERSIONS - 1; !library && minor >= -1; minor--) {
      char name[32];
      snprintf(name, sizeof name, minor < 0 ? "libpapi.so.%d" : "libpapi.so.%d.%d", major, minor);
      library = dlopen(name, RTLD_NOW);
    }
  }
  dlerror();
  return library;
}

/* Returns null, or why PAPI cannot be used. */
static inline const char *load_papi(struct papi *papi) {
  void *library = open_papi();
  if (!library) return "libpapi.so was not found; install PAPI, or add its folder to LD_LIBRARY_PATH";
#define FIND(result, name, parameters)                                                                                 \
  if (!(papi->name = (result(*) parameters)dlsym(library, "PAPI_" #name))) return "this PAPI is too old";
  PAPI_FUNCTIONS(FIND)
#undef FIND
  /* PAPI starts only for a caller that names its very version. */
  for (int major = NEWEST_PAPI; major >= OLDEST_PAPI; major--) {
    for (int minor = PAPI_MINOR_VERSIONS - 1; minor >= 0; minor--) {
      int version = major << 24 | minor << 16;
      if (papi->library_init(version) == version) return NULL;
    }
  }
  return "PAPI does not start on this machine";
}

#endif
