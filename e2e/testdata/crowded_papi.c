/* Stands in front of the real PAPI, as a machine on which one event conflicts with all others. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <papi.h>
#include <string.h>

int PAPI_add_event(int set, int event) {
  char name[PAPI_HUGE_STR_LEN];
  PAPI_event_code_to_name(event, name);
  if (strstr(name, "apples") && PAPI_num_events(set) > 0) return PAPI_ECNFLCT;
  return ((int (*)(int, int))dlsym(RTLD_NEXT, "PAPI_add_event"))(set, event);
}
