/* Computes on known lines for known processor times, and prints those. The test finds the lines by their comments. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define SPIN(rounds) for (volatile long i = 0; i < (rounds); i++)
#define APART __attribute__((noinline))

static double seconds(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

#define FOR_SECONDS(length) \
  for (double end = seconds(CLOCK_THREAD_CPUTIME_ID) + (length); seconds(CLOCK_THREAD_CPUTIME_ID) < end;)

char block[1 << 20];

APART void two_lines(void) {
  FOR_SECONDS(0.1) SPIN(500000); /* first */
  FOR_SECONDS(0.3) SPIN(500000); /* second */
}

APART void in_libc(int fill) {
  FOR_SECONDS(0.1) for (int i = 0; i < 50; i++) memset(block, fill, sizeof block - fill - i); /* memset */
}

APART void *on_thread(void *unused) {
  FOR_SECONDS(0.1) SPIN(500000); /* thread */
  return unused;
}

APART void in_team(void) {
#pragma omp parallel
  FOR_SECONDS(0.1) SPIN(500000); /* team */
}

APART void asleep(void) { usleep(200000); }

int main(int argc, char **argv) {
  (void)argv;
  double start = seconds(CLOCK_MONOTONIC);
  two_lines();
  printf("%f\n", seconds(CLOCK_MONOTONIC) - start);
#ifdef WITH_MPI
  int rank;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == 0) in_libc(argc);
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
#else
  pthread_t thread;
  in_libc(argc);
  asleep();
  pthread_create(&thread, NULL, on_thread, NULL);
  pthread_join(thread, NULL);
  in_team();
#endif
  return 0;
}
