/* cubist's definitions of Score-P's user macros, for preprocessed Fortran. They do nothing unless SCOREP_USER_ENABLE is
 * defined. Expansions are kept short, since they have to fit on the line. */
#ifndef CUBIST_SCOREP_USER_INC
#define CUBIST_SCOREP_USER_INC

#include "cubist_constants.h"

#define SCOREP_USER_REGION_HANDLE integer(8)
#define SCOREP_USER_INVALID_REGION -1

#ifdef SCOREP_USER_ENABLE
#define CUBIST_IF_ENABLED(code) code
#else
#define CUBIST_IF_ENABLED(code)
#endif

#define CUBIST_HANDLE(h) integer(8)::h=-1
#define SCOREP_USER_REGION_DEFINE(h) CUBIST_IF_ENABLED(CUBIST_HANDLE(h))
#define SCOREP_USER_REGION_INIT(h, name, type) CUBIST_IF_ENABLED(call cubistinit(h,name,16*__LINE__+type,__FILE__))
#define SCOREP_USER_REGION_ENTER(h) CUBIST_IF_ENABLED(call cubistenter(h))
#define SCOREP_USER_REGION_BEGIN(h, name, type) CUBIST_IF_ENABLED(call cubistbegin(h,name,16*__LINE__+type,__FILE__))
#define SCOREP_USER_REGION_END(h) CUBIST_IF_ENABLED(call cubistend(h))
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type) CUBIST_IF_ENABLED(call cubistopen(name,16*__LINE__+type,__FILE__))
#define SCOREP_USER_REGION_BY_NAME_END(name) CUBIST_IF_ENABLED(call cubistclose(name))

#define SCOREP_USER_OA_PHASE_BEGIN(h, name, type) SCOREP_USER_REGION_BEGIN(h,name,type)
#define SCOREP_USER_OA_PHASE_END(h) SCOREP_USER_REGION_END(h)

#define SCOREP_USER_FUNC_DEFINE() SCOREP_USER_REGION_DEFINE(cubistf)
#define SCOREP_USER_FUNC_BEGIN(name) SCOREP_USER_REGION_BEGIN(cubistf,name,SCOREP_USER_REGION_TYPE_FUNCTION)
#define SCOREP_USER_FUNC_END() SCOREP_USER_REGION_END(cubistf)

#define SCOREP_USER_PARAMETER_DEFINE(h)
#define SCOREP_USER_PARAMETER_INT64(h, name, value) CUBIST_IF_ENABLED(call cubistint(name,int(value,8)))
#define SCOREP_USER_PARAMETER_UINT64(h, name, value) CUBIST_IF_ENABLED(call cubistuint(name,int(value,8)))
#define SCOREP_USER_PARAMETER_STRING(h, name, value) CUBIST_IF_ENABLED(call cubisttext(name,value))

#define SCOREP_RECORDING_ON() CUBIST_IF_ENABLED(call cubistrecord(1))
#define SCOREP_RECORDING_OFF() CUBIST_IF_ENABLED(call cubistrecord(0))
#define SCOREP_RECORDING_IS_ON(result) CUBIST_IF_ENABLED(call cubistison(result))

#define SCOREP_USER_METRIC_LOCAL(h) CUBIST_IF_ENABLED(CUBIST_HANDLE(h))
#define SCOREP_USER_METRIC_INIT(h, name, unit, type, context) CUBIST_IF_ENABLED(call cubistmetric(h,name,unit,type))
#define SCOREP_USER_METRIC_INT64(h, value) CUBIST_IF_ENABLED(call cubistadd(h,real(value,8)))
#define SCOREP_USER_METRIC_UINT64(h, value) CUBIST_IF_ENABLED(call cubistadd(h,real(value,8)))
#define SCOREP_USER_METRIC_DOUBLE(h, value) CUBIST_IF_ENABLED(call cubistadd(h,real(value,8)))

#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(t) CUBIST_IF_ENABLED(CUBIST_HANDLE(t))
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(t, name, dimensions) CUBIST_IF_ENABLED(call cubistgrid(t,name))
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(t, size, periodic, name) CUBIST_IF_ENABLED(call cubistaxis(t,size,periodic,name))
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(t) CUBIST_IF_ENABLED(continue)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(t, count, coordinates) CUBIST_IF_ENABLED(call cubistplace(t,count,coordinates))

/* A trace is never rewound. */
#define SCOREP_USER_REWIND_DEFINE(h)
#define SCOREP_USER_REWIND_POINT(h, name) CUBIST_IF_ENABLED(continue)
#define SCOREP_USER_REWIND_CHECK(h, value) CUBIST_IF_ENABLED(continue)

#endif
