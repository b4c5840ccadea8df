/* The table that programs built by `cubist cc` look for. */
#include "probe.h"

void __fentry__(void), __return__(void);

EXPORT void (*const cubist_hooks_1[])(void) = {__fentry__, __return__};
