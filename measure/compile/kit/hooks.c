/* What `cubist cc` links into every program and library, in place of a shared library that would have to stay around.
 *
 * Each hook is a jump through a pointer. That leads to the probe if it is preloaded, and else to a return. A jump
 * leaves registers and stack as the caller made them, which is what the probe reads.
 *
 * This file is compiled to use no vector register, since those may hold a function's arguments or its result. */
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#define HIDDEN __attribute__((visibility("hidden")))
#define PRESERVING __attribute__((no_caller_saved_registers))
#define INLINE static inline __attribute__((always_inline))

/* The first few are those that compilers call in every function. */
enum { FUNCTION_HOOKS = 4, HOOKS = 20, HOOK_BYTES = 8 };

/* The probe's user.c defines it, in the order of the hooks below. */
extern void *const cubist_hooks_1[HOOKS] __attribute__((weak));

HIDDEN extern void *volatile cubist_targets[HOOKS];
HIDDEN extern const uint8_t cubist_jumps[], cubist_return[];

/* Names are weak, since partial links bring this file in more than once. */
__asm__(".macro local name, type\n"
        "  .weak \\name\n"
        "  .hidden \\name\n"
        "  .type \\name, @\\type\n"
        "  \\name:\n"
        ".endm\n"

        /* Fortran compilers add an underscore, or are told not to. */
        ".macro hook name, idle=.Lreturn\n"
        "  .balign 8\n"
        "  local \\name, function\n"
        "  local \\name\\()_, function\n"
        "  jmp *cubist_targets+.Loffset(%rip)\n"
        "  .set .Loffset, .Loffset+8\n"
        "  .pushsection .data\n"
        "  .quad \\idle\n"
        "  .popsection\n"
        ".endm\n"

        ".set .Loffset, 0\n"
        ".pushsection .data\n"
        ".balign 8\n"
        "local cubist_targets, object\n"
        ".popsection\n"

        ".pushsection .text\n"
        ".cfi_startproc\n"
        ".balign 8\n"
        "local cubist_jumps, function\n"
        "hook __fentry__\n"
        "hook __return__\n"
        "hook __cyg_profile_func_enter\n"
        "hook __cyg_profile_func_exit\n"
        "hook cubistinit\n"
        "hook cubistenter\n"
        "hook cubistbegin\n"
        "hook cubistend\n"
        "hook cubistopen\n"
        "hook cubistclose\n"
        "hook cubistint\n"
        "hook cubistuint\n"
        "hook cubisttext\n"
        "hook cubistrecord\n"
        "hook cubistison, .Lanswer_no\n"
        "hook cubistmetric\n"
        "hook cubistadd\n"
        "hook cubistgrid\n"
        "hook cubistaxis\n"
        "hook cubistplace\n"
        ".Lanswer_no: movl $0, (%rdi)\n"
        "local cubist_return, function\n"
        ".Lreturn: ret\n"
        ".cfi_endproc\n"
        ".popsection\n");

/* Without the probe, even a call that returns at once triples the time of a tiny function. So now and then a hook
 * disarms the call that has led to it, which soon leaves none in the code that is hot. One byte turns a call into a
 * test of the same length, so other threads run either the one or the other. */

enum { DISARM_EVERY = 256, MAX_MISSES = 1024, PAGE_BYTES = 4096 };
enum { CALL = 0xe8, TEST = 0xa9, INDIRECT_CALL = 0xff, INDIRECT_TEST = 0x85, THROUGH_OFFSET = 0x15 };

static int countdown = DISARM_EVERY;

INLINE bool protect(const uint8_t *byte, long access) {
  long result = SYS_mprotect;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"((uintptr_t)byte & -PAGE_BYTES), "S"((long)PAGE_BYTES), "d"(access)
                   : "rcx", "r11", "memory");
  return result == 0;
}

INLINE bool overwrite(uint8_t *byte, uint8_t value) {
  if (!protect(byte, PROT_READ | PROT_WRITE | PROT_EXEC)) return false;
  *(volatile uint8_t *)byte = value;
  protect(byte, PROT_READ | PROT_EXEC);
  return true;
}

/* Returns false if the instruction before a return address is no plain call of a hook, as after a tail call. */
INLINE bool disarm(int hook, uint8_t *after) {
  typedef int32_t __attribute__((aligned(1), may_alias)) offset;
  const uint8_t *jump = cubist_jumps + HOOK_BYTES * hook, *operand = after + ((offset *)after)[-1];
  if (after[-5] == CALL) return operand == jump && overwrite(after - 5, TEST);
  bool may_be_jumped_to = hook == FUNCTION_HOOKS - 1; /* then the bytes may be anything, and the operand with them */
  bool indirect = !may_be_jumped_to && after[-6] == INDIRECT_CALL && after[-5] == THROUGH_OFFSET;
  return indirect && *(const uint8_t *const *)operand == jump && overwrite(after - 6, INDIRECT_TEST);
}

/* A hook whose calls cannot be disarmed, or a system that forbids it, falls back on the return. */
INLINE void idle(int hook, void *after) {
  static bool busy;
  static int misses[FUNCTION_HOOKS];
  if (--countdown > 0 || __atomic_test_and_set(&busy, __ATOMIC_ACQUIRE)) return;
  countdown = DISARM_EVERY;
  if (!disarm(hook, after) && ++misses[hook] == MAX_MISSES) cubist_targets[hook] = (void *)cubist_return;
  __atomic_clear(&busy, __ATOMIC_RELEASE);
}

PRESERVING static void idle_fentry(void) { idle(0, __builtin_return_address(0)); }
PRESERVING static void idle_return(void) { idle(1, __builtin_return_address(0)); }
static void idle_enter(void) { idle(2, __builtin_return_address(0)); }
static void idle_exit(void) { idle(3, __builtin_return_address(0)); }

/* It runs before the module's own constructors, but after its ifunc resolvers, for which the probe is not ready. */
__attribute__((constructor(101))) static void connect_to_probe(void) {
  if (cubist_hooks_1) {
    for (int i = 0; i < HOOKS; i++) cubist_targets[i] = cubist_hooks_1[i];
    return;
  }
  cubist_targets[0] = idle_fentry;
  cubist_targets[1] = idle_return;
  cubist_targets[2] = idle_enter;
  cubist_targets[3] = idle_exit;
}
