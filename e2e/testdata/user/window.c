/* Ticks until there is a file named stop. */
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile int calls;

KEEP void early(void) { calls++; }

KEEP void late(void) { calls++; }

KEEP void tick(void) { usleep(1000); }

int main(void) {
  early();
  while (access("stop", F_OK)) tick();
  late();
  return 0;
}
