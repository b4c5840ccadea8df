/* Gives each thread a clock that signals it after every period of its own processor time. Such a clock stands still
 * while the thread waits, so no sleep is cut short. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "sampling.h"

enum { PAGE = 4096, SECOND = 1000000000 };

/* Whoever swaps a field for zero stops that clock. */
static struct clock {
  void *event;
  int timer; /* its number plus 1 */
} clocks[MAX_THREADS];

static long period; /* in nanoseconds, or 0 if nothing is sampled */

static void on_signal(int number, siginfo_t *info, void *context) {
  (void)number;
  if (!self || switched_off || (info->si_code != POLL_IN && info->si_code != SI_TIMER)) return;
  int error = errno;
  uint64_t missed = info->si_code == SI_TIMER ? info->si_overrun : 0;
  record_samples(self, ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP], 1 + missed);
  errno = error;
}

/* The event lives on in its mapping, so the program finds no descriptor of ours, and cannot close one. */
static void *start_event(pid_t thread) {
  struct perf_event_attr event = {
      .type = PERF_TYPE_SOFTWARE,
      .size = sizeof event,
      .config = PERF_COUNT_SW_TASK_CLOCK,
      .sample_period = period,
      .exclude_kernel = 1,
      .exclude_hv = 1,
  };
  int descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (descriptor < 0) return NULL;
  void *mapping = MAP_FAILED;
  if (!fcntl(descriptor, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, thread}) &&
      !fcntl(descriptor, F_SETSIG, SAMPLE_SIGNAL) && !fcntl(descriptor, F_SETFL, O_ASYNC)) {
    mapping = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, descriptor, 0);
  }
  close(descriptor);
  return mapping == MAP_FAILED ? NULL : mapping;
}

/* Many clusters and containers forbid perf events. The system calls are direct, as older C libraries allocate here. */
static int start_timer(pid_t thread) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL, ._sigev_un._tid = thread};
  struct timespec every = {period / SECOND, period % SECOND};
  int timer;
  if (syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &timer)) return 0;
  syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){every, every}, NULL);
  return timer + 1;
}

static void stop_clock(struct clock *c) {
  int error = errno;
  void *event = __atomic_exchange_n(&c->event, NULL, __ATOMIC_SEQ_CST);
  int timer = __atomic_exchange_n(&c->timer, 0, __ATOMIC_SEQ_CST);
  if (event) munmap(event, PAGE);
  if (timer) syscall(SYS_timer_delete, timer - 1);
  errno = error;
}

void give_up_sampling(void) {
  __atomic_store_n(&period, 0, __ATOMIC_SEQ_CST);
  if (switched_off) return; /* a forked child has no clocks */
  for (uint32_t i = 0; i < segment->thread_count && i < MAX_THREADS; i++) stop_clock(&clocks[i]);
  add_note(NOTE_WARNING, "Sampling stopped early, because the program uses the signal SIGURG itself.", 0);
}

static bool is_wanted(void) { return setting("CUBIST_SAMPLE") && !is_launcher(); }

static void prepare(void) {
  if (!is_wanted()) return;
  prepare_unwinding();
  period = atol(setting("CUBIST_SAMPLE"));
  if (!take_signal(on_signal)) give_up_sampling();
}

void start_sampling(struct thread *t) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  int error = errno;
  if (!pthread_once(&once, prepare) && period > 0) {
    struct clock *c = &clocks[t->index];
    pid_t thread = (pid_t)syscall(SYS_gettid);
    unblock_signal();
    if (!(c->event = start_event(thread)) && !(c->timer = start_timer(thread))) {
      add_note(NOTE_WARNING, "Some threads were not sampled, because the system gave them no timer.", 0);
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (!period) stop_clock(c); /* another thread has given up meanwhile */
  }
  errno = error;
}

void stop_sampling(struct thread *t) { stop_clock(&clocks[t->index]); }

/* A program that is not instrumented may compute for long before its first event, or have none. */
__attribute__((constructor(102))) static void sample_from_the_start(void) {
  if (is_wanted()) this_thread();
}
