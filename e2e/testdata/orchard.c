/* A library that gives PAPI an event to list. */
#include <sde_lib.h>

static long long plums;

__attribute__((constructor)) static void plant(void) {
  papi_handle_t library = papi_sde_init("Orchard");
  papi_sde_register_counter(library, "plums", PAPI_SDE_RO | PAPI_SDE_DELTA, PAPI_SDE_long_long, &plums);
  papi_sde_describe_counter(library, "plums", "Stone fruit picked");
}
