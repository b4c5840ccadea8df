#include <scorep/SCOREP_User.h>

namespace grid {
__attribute__((noinline)) void relax(int i) {
  SCOREP_USER_REGION("outer", SCOREP_USER_REGION_TYPE_COMMON)
  SCOREP_USER_REGION("inner", SCOREP_USER_REGION_TYPE_COMMON)
  if (i % 2) throw i;
}
}  // namespace grid

int main() {
  for (int i = 0; i < 6; i++) {
    try {
      grid::relax(i);
    } catch (int) {
      SCOREP_USER_REGION("caught", SCOREP_USER_REGION_TYPE_COMMON)
    }
  }
}
