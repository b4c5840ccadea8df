/* Uses a nestable lock as programs from before OpenMP 3.0 did, when it had 8 bytes. */
#include <stdio.h>

void old_init(void *lock), old_set(void *lock);
__asm__(".symver old_init, omp_init_nest_lock@OMP_1.0\n.symver old_set, omp_set_nest_lock@OMP_1.0");

int main(void) {
    long words[2] = {0, 42};
    old_init(words);
    old_set(words);
    printf("%ld\n", words[1]);
    return 0;
}
