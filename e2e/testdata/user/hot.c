/* A hot function inside another. It runs for over a second, so the collector sees it running. */
#include <stdio.h>
#include <time.h>

#define KEEP __attribute__((noinline))

static volatile double sink = 1;

KEEP void tiny(void) {
  for (int i = 0; i < 20; i++) sink = 1 / (sink + 1);
}

KEEP void middle(void) { tiny(); }

KEEP void once(void) { sink = 1; }

int main(void) {
  long calls = 0;
  once();
  for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC; calls += 10000) {
    for (int i = 0; i < 10000; i++) middle();
  }
  printf("%ld", calls);
  return 0;
}
