/* Prints what sampling could disturb, between spells of computing. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static double used(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

APART void compute(double seconds) {
  for (double end = used() + seconds; used() < end;) {
    for (volatile int i = 0; i < 100000; i++) {
    }
  }
}

static volatile sig_atomic_t caught;
static void catch(int number) { caught += number > 0; }

APART void descriptors(void) {
  DIR *open = opendir("/proc/self/fd");
  for (struct dirent *entry; (entry = readdir(open));) printf("%s ", entry->d_name);
  closedir(open);
  closefrom(3);
  errno = EDOM;
  compute(0.1);
  printf("errno %d\n", errno);
}

APART void sleeps(void) {
  int broken = 0;
  for (int i = 0; i < 30; i++) {
    compute(0.003);
    broken += usleep(2000) != 0 || poll(NULL, 0, 2) != 0;
  }
  printf("%d broken sleeps\n", broken);
}

APART void all_blocked(void) {
  sigset_t all, before, during;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &before);
  compute(0.1);
  printf("waiting gives %d\n", sigtimedwait(&all, NULL, &(struct timespec){0, 0}));
  pthread_sigmask(SIG_SETMASK, &before, &during);
  sigprocmask(SIG_BLOCK, NULL, &before);
  printf("blocked %d, then %d\n", sigismember(&during, SIGURG), sigismember(&before, SIGURG));
}

APART void own_profiler(void) {
  signal(SIGPROF, catch);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 20000}}, NULL);
  while (!caught) compute(0.05);
  printf("%d profiling signal\n", caught);
}

APART void all_reset(void) {
  struct sigaction action;
  sigaction(SIGURG, NULL, &action);
  printf("default %d %d\n", action.sa_handler == SIG_DFL, signal(SIGURG, SIG_IGN) == SIG_DFL);
  compute(0.1);
}

APART void child(void) {
  int status;
  fflush(stdout);
  if (!fork()) {
    compute(0.02);
    signal(SIGURG, catch);
    execlp("true", "true", NULL);
  }
  wait(&status);
  printf("child %d\n", status);
}

APART void own_handler(void) {
  caught = 0;
  signal(SIGURG, catch);
  compute(0.05);
  raise(SIGURG);
  printf("%d urgent signal\n", caught);
}

APART void own_wait(void) {
  sigset_t urgent;
  sigemptyset(&urgent);
  sigaddset(&urgent, SIGURG);
  sigprocmask(SIG_BLOCK, &urgent, NULL);
  compute(0.05);
  printf("waiting gives %d", sigtimedwait(&urgent, NULL, &(struct timespec){0, 0}));
  raise(SIGURG);
  printf(", then %d\n", sigtimedwait(&urgent, NULL, &(struct timespec){0, 0}));
}

/* Its unwind table denies the push, so an unwinder takes the argument for the return address. */
void misleading(long junk);
__asm__(".type misleading, @function; misleading: .cfi_startproc\n"
        "push %rdi; mov $1000000, %eax; 1: dec %eax; jnz 1b; pop %rdi; ret\n"
        ".cfi_endproc; .size misleading, . - misleading");

static sigjmp_buf recovery;
static void recover(int number) { siglongjmp(recovery, number); }

static void *mislead(void *unused) {
  for (double end = used() + 0.1; used() < end;) {
    misleading(8);
    misleading(1L << 60);
  }
  return unused;
}

APART void faults(void) {
  pthread_t thread;
  volatile int recovered = 0, kept = 0;
  pthread_create(&thread, NULL, mislead, NULL);
  signal(SIGSEGV, recover);
  for (volatile int i = 0; i < 10000; i++) {
    kept += signal(SIGSEGV, recover) == recover;
    if (sigsetjmp(recovery, 1)) recovered++;
    else *(volatile int *)(long)(i + 8) = 0;
  }
  pthread_join(thread, NULL);
  printf("recovered from %d faults, and kept the handler %d times\n", recovered, kept);
}

static volatile int leaf = 1;

APART int branch(int depth) { return depth ? branch(depth - 1) + branch(depth - 1) : leaf; }

/* Spends its time where a signal handler is least welcome: in the loader, the allocator and the probe. */
APART void *churn(void *unused) {
  for (int i = 0; i < 300; i++) {
    void *library = dlopen("libm.so.6", RTLD_NOW);
    void *volatile memory = malloc(1000 * i);
    if (branch(10) != 1024) abort();
    free(memory);
    dlclose(library);
  }
  return unused;
}

int main(int argc, char **argv) {
  const char *mode = argc > 1 ? argv[1] : "";
  if (!strcmp(mode, "churn")) {
    pthread_t thread;
    pthread_create(&thread, NULL, churn, NULL);
    churn(NULL);
    pthread_join(thread, NULL);
    return 0;
  }
  if (!strcmp(mode, "handler")) own_handler();
  if (!strcmp(mode, "wait")) own_wait();
  if (argc > 1) return 0;
  descriptors();
  sleeps();
  all_blocked();
  own_profiler();
  all_reset();
  child();
  faults();
  return 0;
}
