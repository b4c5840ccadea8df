/* Keeps one record of each user region, iteration and parameter value, in a hash table that takes no lock. */
#define _GNU_SOURCE
#include <string.h>

#include "user.h"

enum { MARK_BITS = 12 };

static place buckets[1 << MARK_BITS];

struct text text_from(const char *start, int length) {
  if (!start) return (struct text){"", 0};
  if (length < 0) return (struct text){start, strlen(start)};
  size_t used = strnlen(start, length);
  while (used && start[used - 1] == ' ') used--;
  return (struct text){start, used};
}

struct text name_from(const char *start, int length) {
  struct text name = text_from(start, length);
  return name.length ? name : text_from("unnamed", -1);
}

static uint64_t seal_of(place p) { return p * 0x9e3779b97f4a7c15; }

static uint64_t mix(uint64_t hash, struct text text) {
  for (size_t i = 0; i < text.length; i++) hash = hash * 31 + (unsigned char)text.start[i];
  return hash;
}

static place *bucket_for(const struct description *d) {
  uint64_t hash = mix(0, d->name);
  if (d->kind == MARK_VALUE) hash = mix(hash, d->file);
  return &buckets[hash * 0x9e3779b97f4a7c15 >> (64 - MARK_BITS)];
}

static bool equals(place stored, struct text text) {
  return strlen(at(stored)) == text.length && !memcmp(at(stored), text.start, text.length);
}

static struct mark *search(place first, const struct description *d) {
  for (struct mark *m; first; first = m->next) {
    m = at(first);
    if (m->kind != d->kind || !equals(m->region.name, d->name)) continue;
    if (d->kind == MARK_NAMED || (m->region.line == d->line && equals(m->region.file, d->file))) return m;
  }
  return NULL;
}

struct mark *find_mark(const struct description *d) {
  return search(__atomic_load_n(bucket_for(d), __ATOMIC_ACQUIRE), d);
}

static struct mark *new_mark(const struct description *d) {
  place added = allocate(sizeof(struct mark));
  if (!added) return NULL;
  struct mark *m = at(added);
  m->region = (struct region){copy_text(d->name.start, d->name.length), copy_text(d->file.start, d->file.length),
                              text_of("user"), text_of(d->role), d->line};
  m->seal = seal_of(added);
  m->place = added;
  m->kind = d->kind;
  m->dynamic = d->dynamic;
  m->only = is_only(at(m->region.name));
  return m;
}

struct mark *mark_of(const struct description *d) {
  place *bucket = bucket_for(d), first = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
  struct mark *found, *made = NULL;
  while (!(found = search(first, d))) {
    if (!made && !(made = new_mark(d))) return NULL;
    made->next = first;
    if (__atomic_compare_exchange_n(bucket, &first, made->place, false, __ATOMIC_RELEASE, __ATOMIC_ACQUIRE)) break;
  }
  return found ? found : made;
}

struct mark *mark_at(uint64_t handle) {
  if (!handle || handle % 8 || handle > HEAP_BYTES - sizeof(struct mark) || handle >= segment->heap_used) return NULL;
  struct mark *m = at(handle);
  return m->seal == seal_of(handle) ? m : NULL;
}
