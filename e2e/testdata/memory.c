/* Touches 64 MiB, gives them back, and then ends or waits. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int argc, char **argv) {
  enum { BYTES = 64 << 20 };
  char *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memset(memory, 1, BYTES);
  munmap(memory, BYTES);
  if (argc > 1 && !strcmp(argv[1], "wait")) pause();
  return 0;
}
