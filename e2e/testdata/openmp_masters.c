/* Two POSIX threads that each lead teams of two, which run untied tasks. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

static atomic_int done;

void *lead(void *argument) {
    for (int round = 0; round < 50; round++) {
#pragma omp parallel num_threads(2)
        for (int i = 0; i < 20; i++) {
#pragma omp task untied
            {
#pragma omp task
                done++;
#pragma omp taskwait
                done++;
            }
        }
    }
    return argument;
}

int main(void) {
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, lead, NULL);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    printf("%d\n", done);
    return 0;
}
