#include "probe.h"

void start_sampling(struct thread *t) { (void)t; }
void stop_sampling(struct thread *t) { (void)t; }
