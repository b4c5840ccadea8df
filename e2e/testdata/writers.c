/* Tiny functions that are called often, of which some read or write. */
#include <stdio.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile int calls;
static FILE *file;

APART void quiet(void) { calls++; }
APART void prints(int i) { fprintf(file, "%d\n", i & 7); }
APART void calls_prints(int i) { prints(i); }

APART void writes_late(int i) {
  if (i == 2000 && write(STDOUT_FILENO, "late\n", 5) != 5) calls++;
}

int main(void) {
  file = fopen("/dev/null", "w");
  for (int i = 0; i < 100000; i++) {
    quiet();
    calls_prints(i);
    writes_late(i);
  }
  printf("%d %.1f %.1f %s %d %d %d %d %d\n", 1, 2.5, 3.5, "four", 5, 6, 7, 8, 9);
  return 0;
}
