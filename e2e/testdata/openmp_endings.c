/* Forks inside a task, and is then killed while a worker is in a critical section. */
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int main(void) {
    int status = 0;
    pid_t child = -1;
#pragma omp parallel num_threads(1)
#pragma omp task shared(child)
#pragma omp critical
    child = fork();
    if (child == 0) {
#pragma omp parallel num_threads(1)
#pragma omp critical
        status = 7;
        _exit(status);
    }
    waitpid(child, &status, 0);
    printf("%d\n", WEXITSTATUS(status));
    fflush(stdout);
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
#pragma omp critical
        raise(SIGKILL);
    }
    return 0;
}
