#include "scorep/SCOREP_User.inc"

subroutine solve(n)
  implicit none
  integer, intent(in) :: n
  character(len=8) :: padded = "cg"
  SCOREP_USER_FUNC_DEFINE()
  SCOREP_USER_PARAMETER_DEFINE(size)
  SCOREP_USER_PARAMETER_DEFINE(method)
  SCOREP_USER_FUNC_BEGIN("solver")
  SCOREP_USER_PARAMETER_INT64(size, "size", n)
  SCOREP_USER_PARAMETER_STRING(method, "method", padded)
  SCOREP_USER_FUNC_END()
end subroutine

program regions
  implicit none
  integer :: i, before, during
  SCOREP_USER_REGION_DEFINE(step)
  SCOREP_USER_METRIC_LOCAL(cells)
  SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(line)
  SCOREP_USER_METRIC_INIT(cells, "cells", "", SCOREP_USER_METRIC_TYPE_INT64, SCOREP_USER_METRIC_CONTEXT_CALLPATH)
  SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(line, "line", 1)
  SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(line, 4, 1, "x")
  SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(line)
  SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(line, 1, [3])
  do i = 1, 3
    SCOREP_USER_REGION_BEGIN(step, "step", SCOREP_USER_REGION_TYPE_DYNAMIC)
    SCOREP_USER_METRIC_INT64(cells, i)
    SCOREP_USER_REGION_END(step)
  end do
  SCOREP_USER_REGION_BY_NAME_BEGIN("named  ", SCOREP_USER_REGION_TYPE_COMMON)
  call solve(-7)
  SCOREP_USER_REGION_BY_NAME_END("named")
  SCOREP_RECORDING_IS_ON(before)
  SCOREP_RECORDING_OFF()
  SCOREP_RECORDING_IS_ON(during)
  call solve(8)
  SCOREP_RECORDING_ON()
  print "(2i1)", before, during
end program
