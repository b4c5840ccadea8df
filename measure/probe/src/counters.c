#include "probe.h"

void start_counters(struct thread *t) { (void)t; }
void stop_counters(struct thread *t) { (void)t; }
