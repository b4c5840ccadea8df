// Leaves functions in every way but returning, and passes arguments in every kind of register.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csetjmp>
#include <cstdio>

#define KEEP extern "C" __attribute__((noinline))

static volatile int sink;
static std::jmp_buf back;

KEEP void thrower() { throw 1; }
KEEP void passer() { thrower(), sink++; }
KEEP void after() { sink++; }
KEEP void catcher() {
  for (int i = 0; i < 3; i++) {
    try {
      passer();
    } catch (int) {
      after();
    }
  }
}

KEEP void leaper() { std::longjmp(back, 1); }
KEEP void between() { leaper(), sink++; }
KEEP void jumper() {
  if (!setjmp(back)) between();
  after();
}

KEEP void recurse(int depth) {
  if (depth > 1) recurse(depth - 1);
  sink++;
}

KEEP void forker() {
  if (fork() == 0) {
    for (int i = 0; i < 5; i++) after();
    _exit(3);
  }
  int status, children = 0;
  while (wait(&status) > 0) children++;
  std::printf("%d child, status %d\n", children, WEXITSTATUS(status));
}

KEEP void loader(const char *path) {
  void *library = dlopen(path, RTLD_NOW);
  reinterpret_cast<void (*)()>(dlsym(library, "plug_in"))();
  dlclose(library);
}

KEEP long double mix(long a, long b, long c, long d, long e, long f, double x, float y, long double z) {
  return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + x * y + z;
}

int main(int argc, char **argv) {
  errno = 42;
  long double mixed = mix(argc, argc + 1, argc + 2, argc + 3, argc + 4, argc + 5, argc * 0.5, argc * 3.0f, argc * 0.25L);
  std::printf("%Lf, errno %d, next descriptor %d\n", mixed, errno, dup(0));
  std::fflush(stdout);
  catcher();
  jumper();
  recurse(10000 + argc - 3);
  forker();
  loader(argv[1]);
  loader(argv[2]);
  return 5;
}
