#include <scorep/SCOREP_User.h>
#include <stdio.h>

#define KEEP __attribute__((noinline))
#define COMMON SCOREP_USER_REGION_TYPE_COMMON

static volatile int calls;

SCOREP_USER_GLOBAL_REGION_DEFINE(global)

KEEP void leaf(void) {
  SCOREP_USER_REGION_BY_NAME_BEGIN("inner", COMMON)
  calls++;
  SCOREP_USER_REGION_BY_NAME_END("inner")
  calls++;
}

KEEP void solve(int size) {
  SCOREP_USER_FUNC_BEGIN()
  SCOREP_USER_PARAMETER_INT64("size", size)
  SCOREP_USER_PARAMETER_STRING("method", "cg")
  leaf();
  SCOREP_USER_FUNC_END()
  calls++;
}

int main(void) {
  int i;
  SCOREP_USER_REGION_DEFINE(step)
  SCOREP_USER_METRIC_LOCAL(residual)
  SCOREP_USER_METRIC_INIT(residual, "residual", "", SCOREP_USER_METRIC_TYPE_DOUBLE, SCOREP_USER_METRIC_CONTEXT_GLOBAL)
  SCOREP_USER_REGION_INIT(global, "setup", SCOREP_USER_REGION_TYPE_PHASE)
  SCOREP_USER_REGION_ENTER(global)
  leaf();
  SCOREP_USER_REGION_END(global)
  for (i = 0; i < 3; i++) {
    SCOREP_USER_REGION_BEGIN(step, "step", SCOREP_USER_REGION_TYPE_DYNAMIC | SCOREP_USER_REGION_TYPE_LOOP)
    leaf();
    SCOREP_USER_METRIC_DOUBLE(residual, 1.0 / (i + 1))
    SCOREP_USER_REGION_END(step)
  }
  for (i = 0; i < 5; i++) solve(i < 2 ? -1 : 64);
  printf("%d\n", SCOREP_RECORDING_IS_ON());
  return 0;
}
