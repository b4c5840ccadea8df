/* A library that uses OpenMP, and with HOST a program without it that opens such libraries privately. */
#include <dlfcn.h>
#include <stdio.h>

#ifdef HOST
int main(int count, char **paths) {
    for (int i = 1; i < count; i++) {
        void *library = dlopen(paths[i], RTLD_NOW | RTLD_LOCAL);
        printf("%d\n", ((int (*)(void))dlsym(library, "sum_of_numbers"))());
        dlclose(library); /* so that the next comes to lie at the same address */
    }
    return 0;
}
#else
#include <omp.h>

int sum_of_numbers(void) {
    int sum = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp critical
        sum += omp_get_thread_num();
#pragma omp barrier
    }
    return sum;
}

/* The loader's lock is held while this runs. */
__attribute__((constructor)) static void start(void) { printf("%d ", sum_of_numbers()); }
#endif
