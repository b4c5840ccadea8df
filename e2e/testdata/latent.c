/* A function whose instructions are all under way long before its result is there: a chain of square roots. */
#include <math.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))

KEEP double chain(double x) {
#pragma GCC unroll 32
  for (int i = 0; i < 32; i++) x = sqrt(x) + 2;
  return x;
}

KEEP double loop(void) {
  double x = 3;
  for (int i = 0; i < 200000; i++) x = chain(x);
  return x;
}

int main(void) { return loop() < 0; }
