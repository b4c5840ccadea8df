#include <stdio.h>

double twice(double x);

int main(void) {
  double sum = 0;
  for (int i = 0; i < 100; i++) sum += twice(i);
  printf("%g\n", sum);
  return 0;
}
