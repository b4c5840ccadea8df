/* Text and records that the collector reads. */
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "probe.h"

void *private_memory(size_t bytes) {
  int error = errno;
  void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  errno = error;
  return memory == MAP_FAILED ? NULL : memory;
}

place allocate(size_t bytes) {
  bytes = (bytes + 7) & ~(size_t)7;
  if (bytes < HEAP_BYTES && segment->heap_used < HEAP_BYTES) {
    place start = __atomic_fetch_add(&segment->heap_used, bytes, __ATOMIC_RELAXED);
    if (start + bytes <= HEAP_BYTES) return start;
  }
  segment->full = 1;
  return 0;
}

place copy_text(const char *text, size_t length) {
  place copy = length ? allocate(length + 1) : 0;
  if (copy) memcpy(at(copy), text, length);
  return copy;
}

place text_of(const char *text) { return text ? copy_text(text, strlen(text)) : 0; }

place define_region(const char *name, const char *file, int line, const char *paradigm, const char *role) {
  place region = allocate(sizeof(struct region));
  if (region) {
    *(struct region *)at(region) = (struct region){text_of(name), text_of(file), text_of(paradigm), text_of(role), line};
  }
  return region;
}

void add_note(enum note_kind kind, const char *key, place value) {
  place added = allocate(sizeof(struct note));
  if (!added) return;
  struct note *note = at(added);
  *note = (struct note){segment->notes, text_of(key), value, kind};
  while (!__atomic_compare_exchange_n(&segment->notes, &note->previous, added, false, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
}

void add_record(enum note_kind kind, const void *record, size_t bytes) {
  place copy = allocate(bytes);
  if (!copy) return;
  memcpy(at(copy), record, bytes);
  add_note(kind, "", copy);
}
