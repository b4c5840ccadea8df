/* Thread 0 holds thread 1 back for at least 50 ms at each kind of construct. For each, thread 1 prints the seconds that
 * it has spent around it. */
#define _GNU_SOURCE
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static atomic_int holding, waiter;
static clockid_t waiter_clock;

static double seconds(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec / 1e9;
}

static int sleeps(int thread) {
    char path[64], status[256] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "r");
    fgets(status, sizeof status, file);
    fclose(file);
    return strstr(status, ") S") != NULL;
}

/* However loaded the machine is, the other thread is waiting once it sleeps or has spun for a while. */
static void hold(void) {
    holding = 1;
    while (!waiter) usleep(100);
    for (double start = seconds(waiter_clock); !sleeps(waiter) && seconds(waiter_clock) < start + 0.02;) usleep(100);
    holding = waiter = 0;
    usleep(50000);
}

static double arrive(void) {
    while (!holding) usleep(100);
    pthread_getcpuclockid(pthread_self(), &waiter_clock);
    waiter = gettid();
    return seconds(CLOCK_MONOTONIC);
}

int main(void) {
    omp_lock_t lock;
    double start, barrier, critical, locked, closing;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        hold();
#pragma omp barrier
#pragma omp critical
        hold();
        omp_set_lock(&lock);
        hold();
        omp_unset_lock(&lock);
        hold();
    } else {
        start = arrive();
#pragma omp barrier
        barrier = seconds(CLOCK_MONOTONIC) - start;
        start = arrive();
#pragma omp critical
        critical = seconds(CLOCK_MONOTONIC) - start;
        start = arrive();
        omp_set_lock(&lock);
        locked = seconds(CLOCK_MONOTONIC) - start;
        omp_unset_lock(&lock);
        start = arrive();
    }
    closing = seconds(CLOCK_MONOTONIC) - start;
    usleep(100000);
    printf("%f %f %f %f\n", barrier, critical, locked, closing);
    return 0;
}
