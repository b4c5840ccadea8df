/* The way from a hook to ordinary C. Like hooks.c, this file is compiled to use no vector register. */
#include <cpuid.h>

#include "probe.h"

void (*read_counters)(void *node);

/* x87, SSE, AVX and AVX-512 state, which XSAVE lays out in less than this. */
enum { VECTOR_STATE = 0xe7, SAVE_BYTES = 2816, HEADER = 512 / 8 };

static bool has_xsave(void) {
  static int known; /* asking traps in a virtual machine */
  unsigned a, b, c, d;
  if (!known) known = __get_cpuid(1, &a, &b, &c, &d) && (c & bit_OSXSAVE) ? 1 : -1;
  return known > 0;
}

__attribute__((no_caller_saved_registers, force_align_arg_pointer)) void call_preserving(void (*function)(void *),
                                                                                         void *argument) {
  _Alignas(64) volatile uint64_t state[SAVE_BYTES / 8];
  if (!has_xsave()) {
    __asm__ volatile("fxsave64 (%0); emms" : : "r"(state) : "memory");
    function(argument);
    __asm__ volatile("fxrstor64 (%0)" : : "r"(state) : "memory");
    return;
  }
  for (int i = 0; i < 8; i++) state[HEADER + i] = 0;
  __asm__ volatile("xsave64 (%0); emms" : : "r"(state), "a"(VECTOR_STATE), "d"(0) : "memory");
  function(argument);
  __asm__ volatile("xrstor64 (%0)" : : "r"(state), "a"(VECTOR_STATE), "d"(0) : "memory");
}
