/* Three threads that sleep for 30 ms, of which one returns, one exits and one is cancelled. */
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <unistd.h>

static sem_t slept;

void *returns(void *argument) {
    usleep(30000);
    return argument;
}

void *exits(void *argument) {
    usleep(30000);
    pthread_exit(argument);
}

void *is_cancelled(void *argument) {
    usleep(30000);
    sem_post(&slept);
    for (;;) pause();
    return argument;
}

int main(void) {
    void *(*routines[])(void *) = {returns, exits, is_cancelled}, *results[3];
    pthread_t threads[3];
    sem_init(&slept, 0, 0);
    for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, routines[i], (void *)(i + 1));
    sem_wait(&slept);
    pthread_cancel(threads[2]);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], &results[i]);
    printf("%ld %ld %d\n", (long)results[0], (long)results[1], results[2] == PTHREAD_CANCELED);
    return 0;
}
