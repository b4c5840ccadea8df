/* cubist's definitions of Score-P's user macros, for C and C++. Each is a whole statement, and does nothing unless
 * SCOREP_USER_ENABLE is defined. */
#ifndef CUBIST_SCOREP_USER_H
#define CUBIST_SCOREP_USER_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cubist_region *SCOREP_User_RegionHandle;
typedef uint32_t SCOREP_User_RegionType;
typedef uint64_t cubist_handle; /* of a metric or a topology */

#define SCOREP_USER_INVALID_REGION NULL

#include "cubist_constants.h"

#ifdef SCOREP_USER_ENABLE

#ifdef __cplusplus
extern "C" {
#endif

/* Fortran calls these too, so numbers go by reference, and the length of each text follows. -1 means up to a NUL. */
void cubistinit(SCOREP_User_RegionHandle *, const char *name, const int *line_and_type, const char *file, int, int);
void cubistenter(const SCOREP_User_RegionHandle *);
void cubistbegin(SCOREP_User_RegionHandle *, const char *name, const int *line_and_type, const char *file, int, int);
void cubistend(const SCOREP_User_RegionHandle *);
void cubistopen(const char *name, const int *line_and_type, const char *file, int, int);
void cubistclose(const char *name, int);
void cubistint(const char *key, const int64_t *value, int);
void cubistuint(const char *key, const uint64_t *value, int);
void cubisttext(const char *key, const char *value, int, int);
void cubistrecord(const int *on);
void cubistison(int *on);
void cubistmetric(cubist_handle *, const char *name, const char *unit, const int *type, int, int);
void cubistadd(const cubist_handle *, const double *value);
void cubistgrid(cubist_handle *, const char *name, int);
void cubistaxis(const cubist_handle *, const int *size, const int *periodic, const char *name, int);
void cubistplace(const cubist_handle *, const int *count, const int *coordinates);

#ifdef __cplusplus
}
#endif

/* A region belongs to the function that calls the probe, so nothing may stand between, even without optimization. */
#define CUBIST_INLINE __inline__ __attribute__((__always_inline__, __no_instrument_function__))

static CUBIST_INLINE void cubist_init(SCOREP_User_RegionHandle *handle, const char *name, int line_and_type,
                                      const char *file) {
  cubistinit(handle, name, &line_and_type, file, -1, -1);
}
static CUBIST_INLINE void cubist_begin(SCOREP_User_RegionHandle *handle, const char *name, int line_and_type,
                                       const char *file) {
  cubistbegin(handle, name, &line_and_type, file, -1, -1);
}
static CUBIST_INLINE void cubist_open(const char *name, int line_and_type, const char *file) {
  cubistopen(name, &line_and_type, file, -1, -1);
}
static CUBIST_INLINE void cubist_enter(SCOREP_User_RegionHandle handle) { cubistenter(&handle); }
static CUBIST_INLINE void cubist_end(SCOREP_User_RegionHandle handle) { cubistend(&handle); }
static CUBIST_INLINE void cubist_int(const char *key, int64_t value) { cubistint(key, &value, -1); }
static CUBIST_INLINE void cubist_uint(const char *key, uint64_t value) { cubistuint(key, &value, -1); }
static CUBIST_INLINE void cubist_record(int on) { cubistrecord(&on); }
static CUBIST_INLINE int cubist_is_on(void) {
  int on;
  cubistison(&on);
  return on;
}
static CUBIST_INLINE void cubist_metric(cubist_handle *handle, const char *name, const char *unit, int type) {
  cubistmetric(handle, name, unit, &type, -1, -1);
}
static CUBIST_INLINE void cubist_add(cubist_handle handle, double value) { cubistadd(&handle, &value); }
static CUBIST_INLINE void cubist_axis(cubist_handle handle, int size, int periodic, const char *name) {
  cubistaxis(&handle, &size, &periodic, name, -1);
}
static __inline__ __attribute__((__no_instrument_function__)) void cubist_place(cubist_handle handle, int count, ...) {
  int coordinates[16], i;
  va_list rest;
  va_start(rest, count);
  for (i = 0; i < count && i < 16; i++) coordinates[i] = va_arg(rest, int);
  va_end(rest);
  cubistplace(&handle, &count, coordinates);
}

#ifdef __cplusplus
class cubist_scope {
 public:
  CUBIST_INLINE cubist_scope(SCOREP_User_RegionHandle *region, const char *name, int line_and_type, const char *file)
      : handle(region) {
    cubistbegin(handle, name, &line_and_type, file, -1, -1);
  }
  CUBIST_INLINE ~cubist_scope() { cubistend(handle); }

 private:
  SCOREP_User_RegionHandle *handle;
};

#define CUBIST_FUNCTION __PRETTY_FUNCTION__
#else
#define CUBIST_FUNCTION __extension__ __func__
#endif

#define CUBIST_SITE(type) 16 * __LINE__ + (int)(type), __FILE__
#define CUBIST_IF_ENABLED(code) code
#define SCOREP_RECORDING_IS_ON() cubist_is_on()
#else
#define CUBIST_IF_ENABLED(code)
#define SCOREP_RECORDING_IS_ON() 0
#endif

#define SCOREP_USER_REGION_DEFINE(h) CUBIST_IF_ENABLED(static SCOREP_User_RegionHandle h = SCOREP_USER_INVALID_REGION;)
#define SCOREP_USER_GLOBAL_REGION_DEFINE(h) CUBIST_IF_ENABLED(SCOREP_User_RegionHandle h = SCOREP_USER_INVALID_REGION;)
#define SCOREP_USER_GLOBAL_REGION_EXTERNAL(h) CUBIST_IF_ENABLED(extern SCOREP_User_RegionHandle h;)
#define SCOREP_USER_REGION_INIT(h, name, type) CUBIST_IF_ENABLED(cubist_init(&(h), name, CUBIST_SITE(type));)
#define SCOREP_USER_REGION_ENTER(h) CUBIST_IF_ENABLED(cubist_enter(h);)
#define SCOREP_USER_REGION_BEGIN(h, name, type) CUBIST_IF_ENABLED(cubist_begin(&(h), name, CUBIST_SITE(type));)
#define SCOREP_USER_REGION_END(h) CUBIST_IF_ENABLED(cubist_end(h);)
#define SCOREP_USER_REGION_BY_NAME_BEGIN(name, type) CUBIST_IF_ENABLED(cubist_open(name, CUBIST_SITE(type));)
#define SCOREP_USER_REGION_BY_NAME_END(name) CUBIST_IF_ENABLED(cubistclose(name, -1);)

#define SCOREP_USER_OA_PHASE_BEGIN(h, name, type) SCOREP_USER_REGION_BEGIN(h, name, type)
#define SCOREP_USER_OA_PHASE_END(h) SCOREP_USER_REGION_END(h)

#define SCOREP_USER_FUNC_DEFINE()
#define SCOREP_USER_FUNC_BEGIN()             \
  SCOREP_USER_REGION_DEFINE(cubist_function) \
  SCOREP_USER_REGION_BEGIN(cubist_function, CUBIST_FUNCTION, SCOREP_USER_REGION_TYPE_FUNCTION)
#define SCOREP_USER_FUNC_END() SCOREP_USER_REGION_END(cubist_function)

#ifdef __cplusplus
#define CUBIST_JOIN(a, b) a##b
#define CUBIST_SCOPE(line, name, type)                         \
  SCOREP_USER_REGION_DEFINE(CUBIST_JOIN(cubist_region_, line)) \
  cubist_scope CUBIST_JOIN(cubist_scope_, line)(&CUBIST_JOIN(cubist_region_, line), name, CUBIST_SITE(type));
#define SCOREP_USER_REGION(name, type) CUBIST_IF_ENABLED(CUBIST_SCOPE(__LINE__, name, type))
#endif

#define SCOREP_USER_PARAMETER_INT64(name, value) CUBIST_IF_ENABLED(cubist_int(name, value);)
#define SCOREP_USER_PARAMETER_UINT64(name, value) CUBIST_IF_ENABLED(cubist_uint(name, value);)
#define SCOREP_USER_PARAMETER_STRING(name, value) CUBIST_IF_ENABLED(cubisttext(name, value, -1, -1);)

#define SCOREP_RECORDING_ON() CUBIST_IF_ENABLED(cubist_record(1);)
#define SCOREP_RECORDING_OFF() CUBIST_IF_ENABLED(cubist_record(0);)

#define SCOREP_USER_METRIC_LOCAL(h) CUBIST_IF_ENABLED(static cubist_handle h;)
#define SCOREP_USER_METRIC_GLOBAL(h) CUBIST_IF_ENABLED(cubist_handle h = 0;)
#define SCOREP_USER_METRIC_EXTERNAL(h) CUBIST_IF_ENABLED(extern cubist_handle h;)
#define SCOREP_USER_METRIC_INIT(h, name, unit, type, context) CUBIST_IF_ENABLED(cubist_metric(&(h), name, unit, type);)
#define SCOREP_USER_METRIC_INT64(h, value) CUBIST_IF_ENABLED(cubist_add(h, (double)(int64_t)(value));)
#define SCOREP_USER_METRIC_UINT64(h, value) CUBIST_IF_ENABLED(cubist_add(h, (double)(uint64_t)(value));)
#define SCOREP_USER_METRIC_DOUBLE(h, value) CUBIST_IF_ENABLED(cubist_add(h, (double)(value));)

#define SCOREP_USER_CARTESIAN_TOPOLOGY_DEFINE(t) CUBIST_IF_ENABLED(static cubist_handle t;)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_CREATE(t, name, dimensions) \
  CUBIST_IF_ENABLED((void)(dimensions); cubistgrid(&(t), name, -1);)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_ADD_DIM(t, size, periodic, name) \
  CUBIST_IF_ENABLED(cubist_axis(t, (int)(size), !!(periodic), name);)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_INIT(t) CUBIST_IF_ENABLED((void)(t);)
#define SCOREP_USER_CARTESIAN_TOPOLOGY_SET_COORDS(t, ...) CUBIST_IF_ENABLED(cubist_place(t, __VA_ARGS__);)

/* A trace is never rewound. Values are still evaluated, so that the variables which hold them count as used. */
#define SCOREP_USER_REWIND_DEFINE(h)
#define SCOREP_USER_REWIND_POINT(h, name) CUBIST_IF_ENABLED((void)(name);)
#define SCOREP_USER_REWIND_CHECK(h, value) CUBIST_IF_ENABLED((void)(value);)

#endif
