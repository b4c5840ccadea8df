/* Nested teams, teams that change their size, and recursive tasks. */
#include <dirent.h>
#include <omp.h>
#include <stdio.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static int entries;

KEEP void enter(void) {
#pragma omp critical
    entries++;
}

/* libgomp ends the threads that it no longer needs, but does not wait for that. */
static void await_threads(int most) {
#ifndef __clang__
    for (int count = most + 1; count > most; usleep(100)) {
        DIR *tasks = opendir("/proc/self/task");
        count = 0;
        for (struct dirent *task; (task = readdir(tasks));) count += task->d_name[0] != '.';
        closedir(tasks);
    }
#endif
}

KEEP void resize(int threads) {
#pragma omp parallel num_threads(threads)
    enter();
    await_threads(threads);
}

KEEP void nest(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp parallel num_threads(2)
        enter();
    }
    await_threads(2);
}

KEEP long fibonacci(int n) {
    long a, b;
    if (n < 2) return n;
#pragma omp task shared(a)
    a = fibonacci(n - 1);
#pragma omp task shared(b)
    b = fibonacci(n - 2);
#pragma omp taskwait
    return a + b;
}

int main(void) {
    omp_set_max_active_levels(2);
    for (int i = 0; i < 20; i++) resize(i % 2 ? 2 : 4);
    for (int i = 0; i < 10; i++) nest();
    long result;
#pragma omp parallel num_threads(2)
#pragma omp single
    result = fibonacci(20);
    printf("%d %ld\n", entries, result);
    return 0;
}
