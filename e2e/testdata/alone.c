/* Calls a tiny function from several threads. Prints the sum, and whether the function's code has changed meanwhile.
 * With an argument it first forbids itself to make code writable. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

__attribute__((noinline)) double scale(double x, long factor) { return x * factor; }

static int forbid_changes(void) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_mprotect, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args[2])),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, PROT_EXEC, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EACCES),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char **argv) {
  char before[64];
  const void *volatile code = scale;
  double sum = 0;
  memcpy(before, code, sizeof before);
  if (argc > 1 && forbid_changes()) return 1;
#pragma omp parallel for reduction(+ : sum) num_threads(4)
  for (long i = 0; i < 1000000; i++) sum += scale(0.5, i);
  printf("%.0f %s\n", sum, memcmp(before, code, sizeof before) ? "changed" : "same");
  return 0;
}
