/* Calls libgomp as old compilers did: a region takes two calls, and a nestable lock has 8 bytes. */
#include <stdio.h>

void GOMP_parallel_start(void (*body)(void *), void *data, unsigned threads), GOMP_parallel_end(void);
void old_init(void *lock), old_set(void *lock);
__asm__(".symver old_init, omp_init_nest_lock@OMP_1.0\n.symver old_set, omp_set_nest_lock@OMP_1.0");

__attribute__((noinline)) static void body(void *count) {
#pragma omp critical
    ++*(int *)count;
}

int main(void) {
    long words[2] = {0, 42};
    int count = 0;
    old_init(words);
    old_set(words);
    GOMP_parallel_start(body, &count, 3);
    body(&count);
    GOMP_parallel_end();
    printf("%ld %d\n", words[1], count);
    return 0;
}
