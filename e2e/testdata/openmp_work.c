/* Constructs that share out work. Each body calls a function that takes a lock, to show where its calls land. */
#include <omp.h>

#define KEEP __attribute__((noinline))

static omp_lock_t lock;

KEEP void body(void) {
  omp_set_lock(&lock);
  omp_unset_lock(&lock);
}

KEEP void orphaned(unsigned long long count) {
#pragma omp for schedule(guided) nowait
  for (unsigned long long i = 0; i < count; i++) body();
}

KEEP void shared(void) {
#pragma omp parallel
  {
#pragma omp for schedule(dynamic)
    for (int i = 0; i < 10; i++) body();
    orphaned(7);
#pragma omp sections
    {
#pragma omp section
      body();
#pragma omp section
      body();
    }
#pragma omp single nowait
    body();
#pragma omp master
    body();
    body();
  }
}

KEEP void combined(void) {
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 5; i++) body();
}

int main(void) {
  omp_init_lock(&lock);
  shared();
  combined();
  return 0;
}
