#include "probe.h"

void limit_recording(struct thread *t) { (void)t; }
