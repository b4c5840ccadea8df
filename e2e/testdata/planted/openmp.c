#include "planted.h"
#include <omp.h>

void triangular_loop(void) {
#pragma omp parallel for
  REPEAT(8) update(30), solve(30 * step);
}

void one_thread_works(void) {
#pragma omp parallel
  {
    update(100);
#pragma omp single
    solve(300);
    update(50);
  }
}

void long_critical(void) {
#pragma omp parallel
  REPEAT(3) {
    update(10);
#pragma omp critical
    solve(40);
  }
}

void one_lock(void) {
  omp_lock_t lock;
  omp_init_lock(&lock);
#pragma omp parallel
  REPEAT(3) update(10), omp_set_lock(&lock), solve(40), omp_unset_lock(&lock);
}

void ordered_output(void) {
#pragma omp parallel for ordered schedule(static, 1)
  REPEAT(12) {
    update(10);
#pragma omp ordered
    solve(40);
  }
}

void two_sections(void) {
#pragma omp parallel sections
  {
    solve(400);
#pragma omp section
    update(100);
  }
}

void one_long_task(void) {
#pragma omp parallel
#pragma omp single
  REPEAT(4) {
#pragma omp task
    solve(step == 3 ? 400 : 50);
  }
}

static volatile int cells[4][16];

void tiny_tasks(void) {
#pragma omp parallel
#pragma omp single
  FOR_MS(400) REPEAT(100) {
#pragma omp task
    cells[omp_get_thread_num()][0]++;
  }
}

void tiny_regions(void) {
  FOR_MS(400) REPEAT(200) {
#pragma omp parallel
    cells[omp_get_thread_num()][0]++;
  }
}

void serial_setup(void) {
  solve(200);
#pragma omp parallel
  update(300);
}

void small_team(void) {
#pragma omp parallel
  update(200);
#pragma omp parallel num_threads(2)
  solve(300);
}

NAMED int cell_at(int i) { return cells[0][i % 16]; }

void tiny_function(void) {
  update(50);
  FOR_MS(300) REPEAT(100000) cell_at(step);
}

/* No faults. */

void even_loop(void) {
#pragma omp parallel for
  REPEAT(8) solve(400), update(100);
}

void dynamic_loop(void) {
#pragma omp parallel for schedule(dynamic)
  REPEAT(32) solve(8 * (32 - step));
}

void enough_tasks(void) {
#pragma omp parallel
#pragma omp single
  REPEAT(16) {
#pragma omp task
    solve(250);
  }
}

int main(int argc, char **argv) {
  run(argv[1]);
  return 0;
}
