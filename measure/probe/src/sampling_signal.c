/* Keeps the signal of sampling out of the program's sight, and hands it over if the program wants it. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "sampling.h"

struct real_signals real_signals;

static bool taken;
static struct sigaction seen;      /* the action that the program believes in, which is to do nothing */
static __thread bool seen_blocked; /* whether it believes that the signal is blocked */

/* This runs early, since dlsym is not safe in the signal handlers that may call the wrappers. */
__attribute__((constructor(101))) static void find_real(void) {
  if (__atomic_load_n(&real_signals.pthread_sigmask, __ATOMIC_ACQUIRE)) return;
  real_signals.sigaction = dlsym(RTLD_NEXT, "sigaction");
  real_signals.signal = dlsym(RTLD_NEXT, "signal");
  real_signals.sysv_signal = dlsym(RTLD_NEXT, "__sysv_signal");
  real_signals.sigprocmask = dlsym(RTLD_NEXT, "sigprocmask");
  publish(real_signals.pthread_sigmask, (mask_function *)dlsym(RTLD_NEXT, "pthread_sigmask"));
}

static bool does_nothing(sighandler_t handler) { return handler == SIG_DFL || handler == SIG_IGN; }

bool take_signal(void (*handler)(int, siginfo_t *, void *)) {
  struct sigaction action = {.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&action.sa_mask);
  find_real();
  return taken = !real_signals.sigaction(SAMPLE_SIGNAL, NULL, &seen) && does_nothing(seen.sa_handler) &&
                 !real_signals.sigaction(SAMPLE_SIGNAL, &action, NULL);
}

void unblock_signal(void) {
  sigset_t only, before;
  sigemptyset(&only);
  sigaddset(&only, SAMPLE_SIGNAL);
  if (!real_signals.pthread_sigmask(SIG_UNBLOCK, &only, &before)) seen_blocked |= sigismember(&before, SAMPLE_SIGNAL);
}

static void hand_over(void) {
  if (!__atomic_exchange_n(&taken, false, __ATOMIC_ACQ_REL)) return;
  give_up_sampling();
  real_signals.sigaction(SAMPLE_SIGNAL, &seen, NULL); /* which discards any sample that is pending */
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before) {
  find_real();
  if (number == SAMPLE_SIGNAL && action && !does_nothing(action->sa_handler)) hand_over();
  if (number == SAMPLE_SIGNAL && taken) {
    struct sigaction old = seen;
    if (action) seen = *action;
    if (before) *before = old;
    return 0;
  }
  sigset_t mask;
  bool held = taken && hold_action(number, &mask);
  int result = real_signals.sigaction(number, action, before);
  if (held) release_action(&mask);
  return result;
}

static sighandler_t set_handler(signal_function **set, int number, sighandler_t handler) {
  find_real();
  if (number == SAMPLE_SIGNAL && !does_nothing(handler)) hand_over();
  if (number == SAMPLE_SIGNAL && taken) return __atomic_exchange_n(&seen.sa_handler, handler, __ATOMIC_RELAXED);
  sigset_t mask;
  bool held = taken && hold_action(number, &mask);
  sighandler_t before = (*set)(number, handler);
  if (held) release_action(&mask);
  return before;
}

EXPORT sighandler_t signal(int number, sighandler_t handler) {
  return set_handler(&real_signals.signal, number, handler);
}

/* This is what signal means in strict C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) {
  return set_handler(&real_signals.sysv_signal, number, handler);
}

/* A thread that blocks all signals is still sampled, and so never finds a sample pending when it waits for them. Only
 * a set that was filled holds SIGSTKFLT, which nothing sends; any other means the signal by name. */
static int set_mask(mask_function **set, int how, const sigset_t *signals, sigset_t *before) {
  find_real();
  bool listed = taken && signals && sigismember(signals, SAMPLE_SIGNAL), was_blocked = seen_blocked;
  if (listed && how != SIG_UNBLOCK && !sigismember(signals, SIGSTKFLT)) hand_over();
  if (!taken) return (*set)(how, signals, before);
  sigset_t others;
  if (listed && how != SIG_UNBLOCK) {
    others = *signals;
    sigdelset(&others, SAMPLE_SIGNAL);
    signals = &others;
  }
  int result = (*set)(how, signals, before);
  if (result) return result;
  if (signals && (listed || how == SIG_SETMASK)) seen_blocked = listed && how != SIG_UNBLOCK;
  if (before && was_blocked) sigaddset(before, SAMPLE_SIGNAL);
  return 0;
}

EXPORT int sigprocmask(int how, const sigset_t *signals, sigset_t *before) {
  return set_mask(&real_signals.sigprocmask, how, signals, before);
}

EXPORT int pthread_sigmask(int how, const sigset_t *signals, sigset_t *before) {
  return set_mask(&real_signals.pthread_sigmask, how, signals, before);
}
