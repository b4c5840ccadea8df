/* What `cubist cc` links into every program and library, in place of a shared library that would have to stay around.
 *
 * Each hook is a jump through a pointer. That leads to a return, unless the probe is preloaded and has a table of
 * hooks. A jump leaves registers and stack as the caller made them, which is what the probe reads. */

enum { HOOKS = 13 };

/* The probe's user.c defines it, in the order of the hooks below. */
extern void *const cubist_hooks_1[HOOKS] __attribute__((weak));

__attribute__((visibility("hidden"))) extern void *cubist_targets[HOOKS];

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
        "hook __fentry__\n"
        "hook __return__\n"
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
        ".Lanswer_no: movl $0, (%rdi)\n"
        ".Lreturn: ret\n"
        ".cfi_endproc\n"
        ".popsection\n");

/* It runs before the module's own constructors, but after its ifunc resolvers, for which the probe is not ready. */
__attribute__((constructor(101))) static void connect_to_probe(void) {
  for (int i = 0; cubist_hooks_1 && i < HOOKS; i++) cubist_targets[i] = cubist_hooks_1[i];
}
