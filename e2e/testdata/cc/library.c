/* Each function is kept apart from its callers, whatever the optimizer knows. */
#define KEEP __attribute__((noinline))

static volatile double factor = 2;

KEEP double scale(double x) { return factor * x; }

static inline double inlined(double x) { return x + 1; }

/* Its last call could be a jump. */
KEEP double twice(double x) { return scale(inlined(x)); }
