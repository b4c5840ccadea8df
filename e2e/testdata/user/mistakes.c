#include <scorep/SCOREP_User.h>

#define KEEP __attribute__((noinline))
#define BEGIN(name) SCOREP_USER_REGION_BY_NAME_BEGIN(name, SCOREP_USER_REGION_TYPE_COMMON)
#define END(name) SCOREP_USER_REGION_BY_NAME_END(name)

static volatile int calls;

KEEP void after(void) { calls++; }

KEEP void forgets(void) { BEGIN("forgotten") }

KEEP void many_values(void) {
  for (int i = 0; i < 1500; i++) SCOREP_USER_PARAMETER_UINT64("i", i)
}

KEEP void many_iterations(void) {
  for (int i = 0; i < 1500; i++) {
    SCOREP_USER_REGION_BY_NAME_BEGIN("step", SCOREP_USER_REGION_TYPE_DYNAMIC)
    END("step")
  }
}

KEEP void never_ends(void) {
  for (int i = 0; i < 5000; i++) BEGIN("again")
}

int main(void) {
  SCOREP_USER_REGION_DEFINE(unset)
  SCOREP_User_RegionHandle garbage = (SCOREP_User_RegionHandle)64;
  SCOREP_USER_REGION_END(unset)
  SCOREP_USER_REGION_ENTER(unset)
  SCOREP_USER_REGION_ENTER(garbage)
  SCOREP_USER_REGION_END(garbage)
  END("unknown")
  BEGIN(NULL)
  END(NULL)
  BEGIN("a")
  BEGIN("b")
  END("a")
  after();
  END("b")
  forgets();
  many_values();
  many_iterations();
  never_ends();
  after();
  return 0;
}
