/* Reaches the node's collector, and starts it if this process is the first.
 *
 * The collector listens on an abstract socket that is named after the run. Whoever binds that name starts it, so a
 * process never waits for it, and there is never more than one. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "probe.h"

enum { STACK_BYTES = 1 << 17, MAX_VARIABLES = 4096, SAVE_TIMEOUT_MS = 30000, LISTENER = 3 };

static int open_socket(int (*attach)(int, __CONST_SOCKADDR_ARG, socklen_t)) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  strncpy(address.sun_path + 1, setting("CUBIST_SOCKET"), sizeof address.sun_path - 2);
  socklen_t length = offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address.sun_path + 1);
  int descriptor = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (descriptor < 0 || !attach(descriptor, (struct sockaddr *)&address, length)) return descriptor;
  close(descriptor);
  return -1;
}

/* Anyone on the node can bind an abstract name, so the peer has to be this user. */
static int connect_to_collector(void) {
  struct ucred peer;
  socklen_t size = sizeof peer;
  int descriptor = open_socket(connect);
  if (descriptor < 0 || (!getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size) && peer.uid == geteuid())) {
    return descriptor;
  }
  close(descriptor);
  return -1;
}

struct launch {
  int listener;
  char *stack, *arguments[3], *environment[MAX_VARIABLES];
};

/* This shares the program's memory until it execs, so it makes only system calls. It keeps standard error, for its
 * messages and because launchers wait for those who hold that. */
static int become_collector(void *argument) {
  struct launch *l = argument;
  unsigned long everywhere[64];
  struct rlimit files;
  setsid();
  memset(everywhere, 0xff, sizeof everywhere);
  syscall(SYS_sched_setaffinity, 0, sizeof everywhere, everywhere);
  /* Go's monitor thread naps for 20 µs at a time after each wake-up, and each nap that ends interrupts the program. */
  syscall(SYS_prctl, PR_SET_TIMERSLACK, 2000000L);
  dup2(l->listener, LISTENER);
  fcntl(LISTENER, F_SETFD, 0);
  int null = (int)syscall(SYS_openat, AT_FDCWD, "/dev/null", O_RDWR);
  dup2(null, STDIN_FILENO);
  dup2(null, STDOUT_FILENO);
  enum { CLOSE_RANGE = 436 }; /* older headers lack it */
  if (syscall(CLOSE_RANGE, LISTENER + 1, ~0U, 0) && !getrlimit(RLIMIT_NOFILE, &files)) {
    for (rlim_t i = LISTENER + 1; i < files.rlim_cur && i < 65536; i++) syscall(SYS_close, i);
  }
  syscall(SYS_execve, l->arguments[0], l->arguments, l->environment);
  return 1;
}

/* The step between leaves the collector an orphan, so the program sees no child and gets no SIGCHLD. */
static int detach(void *argument) {
  struct launch *l = argument;
  return clone(become_collector, l->stack + STACK_BYTES / 2, CLONE_VM | CLONE_VFORK | SIGCHLD, l) < 0;
}

static void start_collector(int listener, char **environment) {
  struct launch *l = private_memory(sizeof *l + STACK_BYTES);
  if (!l) return;
  *l = (struct launch){listener, (char *)(l + 1), {(char *)setting("CUBIST_COLLECTOR"), "collect"}, {NULL}};
  for (size_t kept = 0; *environment && kept < MAX_VARIABLES - 1; environment++) {
    if (strncmp(*environment, "LD_PRELOAD=", strlen("LD_PRELOAD="))) l->environment[kept++] = *environment;
  }
  sigset_t all, before; /* the program's handlers must not run in the clones */
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pid_t between = clone(detach, l->stack + STACK_BYTES, CLONE_VM | CLONE_VFORK, l);
  if (between > 0) waitpid(between, NULL, __WCLONE);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  munmap(l, sizeof *l + STACK_BYTES);
}

static bool send_message(int connection, char kind, int descriptor) {
  union {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
  } control = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
  struct msghdr message = {.msg_iov = &(struct iovec){&kind, 1}, .msg_iovlen = 1};
  if (descriptor >= 0) {
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    message.msg_control = &control;
    message.msg_controllen = sizeof control;
  }
  return sendmsg(connection, &message, MSG_NOSIGNAL) == 1;
}

/* Returns the connection that the message went out on, or -1. */
static int tell_collector(char kind, int descriptor, char **environment) {
  for (int attempt = 0; attempt < 200; attempt++) {
    int connection = connect_to_collector();
    if (connection >= 0 && send_message(connection, kind, descriptor)) return connection;
    if (connection >= 0) close(connection);
    int listener = open_socket(bind);
    if (listener < 0) {
      poll(NULL, 0, 5); /* another process has bound the name, and is about to listen */
      continue;
    }
    /* Connecting first means that the collector finds work when it starts. */
    connection = listen(listener, SOMAXCONN) ? -1 : connect_to_collector();
    bool sent = connection >= 0 && send_message(connection, kind, descriptor);
    if (sent) start_collector(listener, environment);
    else if (connection >= 0) close(connection);
    close(listener);
    return sent ? connection : -1;
  }
  return -1;
}

bool announce(int segment_descriptor, char **environment) {
  int connection = tell_collector(MESSAGE_STARTED, segment_descriptor, environment);
  if (connection >= 0) close(connection);
  return connection >= 0;
}

bool collector_is_gone(void) {
  int error = errno, cancelling;
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancelling);
  int connection = open_socket(connect);
  bool gone = connection < 0 && errno == ECONNREFUSED;
  if (connection >= 0) close(connection);
  pthread_setcancelstate(cancelling, NULL);
  errno = error;
  return gone;
}

/* If the collector was killed, a new one concludes the run with what that has left. */
void await_saving(char **environment) {
  struct pollfd answer = {.fd = tell_collector(MESSAGE_FINISHED, -1, environment), .events = POLLIN};
  if (answer.fd < 0) return;
  enum { STEP_MS = 10 }; /* signals cut a step short, and must not prolong the wait for ever */
  for (int waited = 0; waited < SAVE_TIMEOUT_MS && poll(&answer, 1, STEP_MS) <= 0;) waited += STEP_MS;
  close(answer.fd);
}
