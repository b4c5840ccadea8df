//go:build linux && amd64 && cgo

package collect

/*
#include <pthread.h>
#include <sys/prctl.h>
#include <time.h>
#include "layout.h"

enum { MAX_PULSED = 1 << 16 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct segment *pulsed[MAX_PULSED];
static int count;

static void add_pulsed(struct segment *s) {
  pthread_mutex_lock(&mutex);
  if (count < MAX_PULSED) pulsed[count++] = s;
  pthread_mutex_unlock(&mutex);
}

static void remove_pulsed(struct segment *s) {
  pthread_mutex_lock(&mutex);
  for (int i = 0; i < count; i++) {
    if (pulsed[i] == s) pulsed[i] = pulsed[--count];
  }
  pthread_mutex_unlock(&mutex);
}

static void pulse(void) {
  prctl(PR_SET_TIMERSLACK, 50000L); // the other threads have much more
  for (;; nanosleep(&(struct timespec){0, PULSE_PERIOD}, 0)) {
    pthread_mutex_lock(&mutex);
    for (int i = 0; i < count; i++) {
      pulsed[i]->previous_pulse = pulsed[i]->pulse;
      __atomic_store_n(&pulsed[i]->pulse, __builtin_ia32_rdtsc(), __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&mutex);
  }
}
*/
import "C"

import "sync"

// startPulse drives the coarse clock by which the probes notice a slow visit of a throttled function. The loop is C
// because each wake of Go's scheduler wakes several threads, on cores that the program needs.
var startPulse = sync.OnceFunc(func() { go func() { C.pulse() }() })

func (s *segment) joinPulse()  { C.add_pulsed((*C.struct_segment)(s.shared)) }
func (s *segment) leavePulse() { C.remove_pulsed((*C.struct_segment)(s.shared)) }
