/* Usage: sleeper SECONDS. A run is shown once it has recorded something, so this starts with a parallel region. */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
#pragma omp parallel num_threads(1)
  __asm__ volatile("");
  return sleep(argc > 1 ? atoi(argv[1]) : 1);
}
