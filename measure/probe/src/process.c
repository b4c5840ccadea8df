/* The start and the end of a process.
 *
 * Shells, launchers and tools inherit the preload too. They cost nothing and stay out of the profile, because recording
 * starts only with the first event, or in the one process that `cubist run` started. */
#define _GNU_SOURCE
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "probe.h"

struct segment *segment;
bool switched_off, may_throttle;

static char **environment, **arguments;
static int64_t started, started_nanoseconds;
static pid_t owner;

int64_t start_time(void) { return started; }

/* Other libraries' constructors can cause events before the probe's own has run. */
static void note_start(void) {
  struct timespec clock;
  if (started) return;
  clock_gettime(CLOCK_MONOTONIC, &clock);
  started = now();
  started_nanoseconds = clock.tv_sec * 1000000000L + clock.tv_nsec;
  environment = environ;
  owner = getpid();
}

const char *setting(const char *name) {
  size_t length = strlen(name);
  note_start();
  for (char **entry = environment; entry && *entry; entry++) {
    if (!strncmp(*entry, name, length) && (*entry)[length] == '=') return *entry + length + 1;
  }
  return NULL;
}

static int64_t timing_cost(void) {
  int64_t least = INT64_MAX;
  enum { READS = 16 }; /* some counters step coarsely */
  for (int round = 0; round < 8; round++) {
    int64_t first = now_in_order(), last = first;
    for (int i = 0; i < READS; i++) last = now_in_order();
    if (last - first < least) least = last - first;
  }
  return least / READS;
}

/* The arguments, each ended by a NUL, and then an empty one. */
static void record_command(void) {
  size_t bytes = 1;
  for (char **word = arguments; *word; word++) bytes += strlen(*word) + 1;
  place command = allocate(bytes);
  char *end = at(command);
  for (char **word = arguments; command && *word; word++) end = stpcpy(end, *word) + 1;
  publish(segment->command, command);
}

static void describe_process(void) {
  char path[PATH_MAX];
  ssize_t length = readlink("/proc/self/exe", path, sizeof path);
  segment->address = (uint64_t)segment;
  segment->heap_used = 8;
  segment->started = segment->pulse = started;
  segment->started_nanoseconds = started_nanoseconds;
  segment->timing_cost = timing_cost();
  segment->program = copy_text(path, length > 0 ? length : 0);
  if (arguments) record_command();
}

bool may_grow(size_t bytes) {
  struct rlimit limit;
  return !getrlimit(RLIMIT_FSIZE, &limit) && limit.rlim_cur >= bytes;
}

static void make_segment(void) {
  int error = errno;
  bool possible = setting("CUBIST_SOCKET") && may_grow(sizeof *segment);
  int descriptor = possible ? (int)syscall(SYS_memfd_create, "cubist", MFD_CLOEXEC) : -1;
  void *memory = MAP_FAILED;
  if (descriptor >= 0 && !ftruncate(descriptor, sizeof *segment)) {
    memory = mmap(NULL, sizeof *segment, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
  }
  if (memory != MAP_FAILED) {
    madvise(memory, sizeof *segment, MADV_DONTDUMP);
    may_throttle = !setting("CUBIST_EXACT");
    segment = memory;
    describe_process();
    map_rings(descriptor);
  }
  if (!segment || !announce(descriptor, environment)) switched_off = true;
  if (descriptor >= 0) close(descriptor);
  errno = error;
}

bool start_recording(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  return !switched_off && !pthread_once(&once, make_segment) && !switched_off;
}

/* A child would count into its parent's segment. Wrappers that it returns through still hold pointers into that, so
 * private memory takes its place. */
static void switch_off_child(void) {
  switched_off = true;
  self = NULL;
  if (segment) {
    mmap(segment, sizeof *segment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
  }
}

__attribute__((constructor(101))) static void begin(int count, char **words) {
  (void)count;
  note_start();
  arguments = words;
  if (segment) record_command();
  pthread_atfork(NULL, NULL, switch_off_child);
  const char *target = setting("CUBIST_TARGET"), *launcher = setting("CUBIST_LAUNCHER");
  if ((target && atoi(target) == getpid()) || (launcher && atoi(launcher) == getppid())) start_thread();
}

/* A batch system kills the collector as soon as the processes are gone, so each waits until its data is on disk. */
__attribute__((destructor(101))) static void finish(void) {
  if (!segment || switched_off || getpid() != owner) return;
  int error = errno;
  if (self) stop_sampling(self);
  if (self) stop_counters(self);
  if (__atomic_exchange_n(&segment->finished, now(), __ATOMIC_RELEASE) == 0) await_saving(environment);
  errno = error;
}

EXPORT void _exit(int status) {
  finish();
  for (;;) syscall(SYS_exit_group, status);
}

EXPORT void _Exit(int status) { _exit(status); }
