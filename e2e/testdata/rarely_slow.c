/* A function that is fast a million times and slow once. It prints how long the slow visit took. */
#include <stdio.h>
#include <time.h>

static volatile long sink;

static inline __attribute__((always_inline)) double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

__attribute__((noinline)) void tiny(long i) {
  sink = i;
  if (i != 777777) return;
  double start = seconds();
  while (seconds() < start + 1) continue;
  printf("%f\n", seconds() - start);
}

__attribute__((noinline)) void loop(void) {
  for (long i = 0; i < 1000000; i++) tiny(i);
}

int main(void) {
  loop();
  return 0;
}
