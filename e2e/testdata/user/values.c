#include <omp.h>
#include <scorep/SCOREP_User.h>

#define CALLPATH SCOREP_USER_METRIC_CONTEXT_CALLPATH

SCOREP_USER_METRIC_GLOBAL(residual)

__attribute__((noinline)) void relax(int step) {
  SCOREP_USER_METRIC_DOUBLE(residual, 0.25 * step)
  __asm__ volatile("");
}

int main(void) {
  SCOREP_USER_METRIC_LOCAL(balance)
  SCOREP_USER_METRIC_LOCAL(clashing)
  SCOREP_USER_METRIC_LOCAL(forgotten)
  SCOREP_USER_METRIC_INIT(residual, "residual", "K", SCOREP_USER_METRIC_TYPE_DOUBLE, CALLPATH)
  SCOREP_USER_METRIC_INIT(balance, "balance", "", SCOREP_USER_METRIC_TYPE_INT64, CALLPATH)
  SCOREP_USER_METRIC_INIT(clashing, "visits", "", SCOREP_USER_METRIC_TYPE_UINT64, CALLPATH)
  for (int step = 0; step < 3; step++) relax(step);
  SCOREP_USER_METRIC_INT64(balance, -7)
  SCOREP_USER_METRIC_UINT64(clashing, 40)
  SCOREP_USER_METRIC_UINT64(forgotten, 1)

  SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(mesh)
  SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(mesh, "mesh", 2)
  SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(mesh, 2, 1, "x")
  SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(mesh, 3, 0, "y")
  SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(mesh)
  SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(mesh, 2, 0, 0)
#pragma omp parallel num_threads(2)
  {
    SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(mesh, 2, 1 - omp_get_thread_num(), 2)
  }
  SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(mesh, 2, 0, 3)
  return 0;
}
