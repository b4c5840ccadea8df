/* Each file here holds several small programs, and runs the one that its argument names. They sleep in place of
 * computing, and repeat what cannot sleep until a time is up, so their times hold on a busy machine too. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

#define NAMED __attribute__((noipa))
#define UNSEEN static inline __attribute__((always_inline, no_instrument_function))
#define REPEAT(n) for (int step = 0; step < (n); step++)
#define FOR_MS(ms) for (double end = now() + (ms); now() < end;)

UNSEEN double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
}

UNSEEN void work(int ms) { nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000L}, NULL); }

/* A planted delay is in solve. The work in update is even, and must never get the blame. */
NAMED void solve(int ms) { work(ms); }
NAMED void update(int ms) { work(ms); }

UNSEEN void run(const char *name) {
  void (*program)(void) = dlsym(RTLD_DEFAULT, name);
  if (!program) abort();
  program();
}
