/* Keeps functions that read or write from being throttled: their visits vary too much for an estimate.
 *
 * Each wrapper jumps to the real function with registers and stack untouched, so one form serves every signature. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <unwind.h>

#include "probe.h"

#define CALLS(X)                                                                                                       \
  X(read) X(pread) X(pread64) X(readv) X(__read_chk) X(write) X(pwrite) X(pwrite64) X(writev) X(fsync) X(fdatasync)    \
  X(fread) X(__fread_chk) X(fgets) X(__fgets_chk) X(fscanf) X(__isoc99_fscanf) X(fwrite) X(fputs) X(puts) X(fflush)    \
  X(printf) X(fprintf) X(vfprintf) X(__printf_chk) X(__fprintf_chk) X(__vfprintf_chk)

struct call {
  void *real;
  const char *name;
};

static _Unwind_Reason_Code find_signal(struct _Unwind_Context *context, void *found) {
  _Unwind_GetIPInfo(context, found);
  return *(int *)found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

static bool in_signal_handler(void) {
  int found = 0;
  _Unwind_Backtrace(find_signal, &found);
  return found;
}

__attribute__((used)) static void prepare_call(void *argument) {
  struct call *call = argument;
  struct thread *t = self;
  int error = errno;
  if (!call->real) call->real = dlsym(RTLD_NEXT, call->name);
  /* A handler's output is not that of the function that it interrupts, which may be halfway out of its node. */
  if (t && !t->muted && t->current->mode != MODE_PINNED && !in_signal_handler()) pin(t, t->current);
  errno = error;
}

/* r11 holds the call. Neither it nor r10 carries an argument. */
__attribute__((naked, used)) static void pass_on(void) {
  __asm__("  cmpq $0, (%%r11)\n"
          "  je 2f\n"
          "  mov self@gottpoff(%%rip), %%r10\n"
          "  mov %%fs:(%%r10), %%r10\n"
          "  test %%r10, %%r10\n"
          "  je 1f\n"
          "  cmpl $0, %c0(%%r10)\n"
          "  jne 1f\n"
          "  mov %c1(%%r10), %%r10\n"
          "  cmpb %3, %c2(%%r10)\n"
          "  jne 2f\n"
          "1:jmp *(%%r11)\n"
          "2:push %%rdi; push %%rsi; push %%r11\n"
          "  .cfi_adjust_cfa_offset 24\n"
          "  lea prepare_call(%%rip), %%rdi\n"
          "  mov %%r11, %%rsi\n"
          "  call call_preserving\n"
          "  pop %%r11; pop %%rsi; pop %%rdi\n"
          "  .cfi_adjust_cfa_offset -24\n"
          "  jmp *(%%r11)\n"
          :
          : "i"(offsetof(struct thread, muted)), "i"(offsetof(struct thread, current)),
            "i"(offsetof(struct node, mode)), "i"(MODE_PINNED));
}

#define WRAP(name)                                                                                                     \
  __attribute__((used)) static struct call call_##name = {NULL, #name};                                                \
  EXPORT void wrap_##name(void) __asm__(#name);                                                                        \
  __attribute__((naked)) void wrap_##name(void) { __asm__("lea call_" #name "(%rip), %r11; jmp pass_on"); }
CALLS(WRAP)

/* Signal handlers may call these, and dlsym is not safe there. */
__attribute__((constructor(101))) static void find_real(void) {
#define FIND(name) call_##name.real = dlsym(RTLD_NEXT, #name);
  CALLS(FIND)
}
