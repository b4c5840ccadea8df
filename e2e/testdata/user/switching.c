/* Four rounds of work on two threads and 20 ms of sleep. Recording is off for the second, and the third is marked. */
#include <scorep/SCOREP_User.h>
#include <stdio.h>
#include <unistd.h>

#define KEEP __attribute__((noinline))

static volatile int sink;

KEEP void work(void) { sink = 1; }

KEEP void round_of_work(void) {
#pragma omp parallel num_threads(2)
  work();
  usleep(20000);
  printf("%d", SCOREP_RECORDING_IS_ON());
}

KEEP void switch_off(void) { SCOREP_RECORDING_OFF() }

KEEP void marked(void) {
  SCOREP_USER_REGION_BY_NAME_BEGIN("kernel", SCOREP_USER_REGION_TYPE_COMMON)
  round_of_work();
  SCOREP_USER_REGION_BY_NAME_END("kernel")
  sink = 1;
}

int main(void) {
  round_of_work();
  switch_off();
  round_of_work();
  SCOREP_RECORDING_ON()
  marked();
  round_of_work();
#pragma omp parallel num_threads(2)
  {
    SCOREP_USER_REGION_BY_NAME_BEGIN("each", SCOREP_USER_REGION_TYPE_COMMON)
    work();
    SCOREP_USER_REGION_BY_NAME_END("each")
  }
  return 0;
}
