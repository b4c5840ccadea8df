/* What the parts of sampling share. */
#ifndef CUBIST_SAMPLING_H
#define CUBIST_SAMPLING_H

#include <signal.h>

#include "probe.h"

/* Few programs use this signal. It is ignored by default and never queues up, so a stray one harms nothing, even after
 * an exec. */
#define SAMPLE_SIGNAL SIGURG

#pragma GCC visibility push(hidden)

/* sampling.c */

/* Stops the clocks of all threads for good, because the program wants their signal. */
void give_up_sampling(void);

/* sampling_faults.c */

/* Calls a function from a handler that blocks all signals. Returns false if a fault has cut it short. */
bool survive(void (*function)(void *), void *argument);
/* Returns whether a signal is one whose action survive sets aside. If so, that is in place until it is released. */
bool hold_action(int number, sigset_t *mask);
void release_action(const sigset_t *mask);

/* sampling_launchers.c */

/* Returns whether this process is a shell or a launcher, which is neither sampled nor counted. */
bool is_launcher(void);

/* sampling_signal.c */

typedef void handler_function(int);
typedef handler_function *signal_function(int, handler_function *);
typedef int mask_function(int, const sigset_t *, sigset_t *);

extern struct real_signals {
  int (*sigaction)(int, const struct sigaction *, struct sigaction *);
  signal_function *signal, *sysv_signal;
  mask_function *sigprocmask, *pthread_sigmask;
} real_signals;

/* Installs the handler, unless the program has one of its own. */
bool take_signal(void (*handler)(int, siginfo_t *, void *));
void unblock_signal(void);

/* sampling_stack.c */

void prepare_unwinding(void);
/* Counts samples where a signal has interrupted the calling thread. */
void record_samples(struct thread *t, uint64_t address, uint64_t count);

#pragma GCC visibility pop

#endif
