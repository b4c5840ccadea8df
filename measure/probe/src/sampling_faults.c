/* Survives a fault in the unwinder, which follows the wrong unwind tables of handwritten code wherever they lead.
 *
 * The program's own actions for faults are set aside only for the microseconds in which some thread unwinds. */
#define _GNU_SOURCE
#include <sched.h>
#include <setjmp.h>

#include "sampling.h"

static const int faults[] = {SIGSEGV, SIGBUS};
enum { FAULTS = sizeof faults / sizeof *faults };

static bool locked; /* only by a thread that has blocked signals */
static int guarded; /* threads */
static struct sigaction set_aside[FAULTS];
static __thread sigjmp_buf *escape;

static void lock(void) {
  while (__atomic_test_and_set(&locked, __ATOMIC_ACQUIRE)) sched_yield();
}

static void unlock(void) { __atomic_clear(&locked, __ATOMIC_RELEASE); }

static void put_back(void) {
  for (int i = 0; i < FAULTS; i++) real_signals.sigaction(faults[i], &set_aside[i], NULL);
}

/* A fault of the program's own comes again and again, until it finds the program's action in place. */
static void on_fault(int number, siginfo_t *info, void *context) {
  (void)context;
  bool sent = info->si_code <= 0;
  if (escape) siglongjmp(*escape, sent ? number : -1);
  if (switched_off) put_back(); /* in a forked child no other thread will */
  if (sent) raise(number);
}

bool survive(void (*function)(void *), void *argument) {
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
  sigset_t both;
  sigemptyset(&both);
  lock();
  for (int i = 0; i < FAULTS; i++) {
    sigaddset(&both, faults[i]);
    if (!guarded) real_signals.sigaction(faults[i], &action, &set_aside[i]);
  }
  guarded++;
  unlock();
  sigjmp_buf here;
  int outcome = sigsetjmp(here, false);
  if (!outcome) {
    escape = &here;
    real_signals.pthread_sigmask(SIG_UNBLOCK, &both, NULL);
    function(argument);
  }
  real_signals.pthread_sigmask(SIG_BLOCK, &both, NULL);
  escape = NULL;
  lock();
  if (!--guarded) put_back();
  unlock();
  if (outcome > 0) raise(outcome);
  return !outcome;
}

bool hold_action(int number, sigset_t *mask) {
  if ((number != SIGSEGV && number != SIGBUS) || switched_off) return false;
  sigset_t all;
  sigfillset(&all);
  real_signals.pthread_sigmask(SIG_SETMASK, &all, mask);
  for (lock(); guarded; lock()) {
    unlock();
    sched_yield();
  }
  return true;
}

void release_action(const sigset_t *mask) {
  unlock();
  real_signals.pthread_sigmask(SIG_SETMASK, mask, NULL);
}
