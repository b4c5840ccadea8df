/* Records which file each address lies in, since the collector may have to name it after the process is gone. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "probe.h"

static place absolute(const char *name) {
  char path[PATH_MAX];
  if (!name[0]) return segment->program;
  if (name[0] == '/' || !getcwd(path, sizeof path) || strlen(path) + strlen(name) + 2 > sizeof path) return text_of(name);
  return text_of(strcat(strcat(path, "/"), name));
}

static uint32_t module_count(void) {
  uint32_t count = __atomic_load_n(&segment->module_count, __ATOMIC_ACQUIRE);
  return count < MAX_MODULES ? count : MAX_MODULES;
}

static uint16_t known_module(uint64_t address) {
  for (uint32_t i = module_count(); i > 0; i--) {
    struct module *m = &segment->modules[i - 1];
    if (address >= m->start && address < m->end && !m->unloaded) return i;
  }
  return 0;
}

/* Two threads may add the same module, which does no harm. */
static void add_module(uint64_t start, uint64_t end, uint64_t bias, const char *name) {
  if (segment->module_count >= MAX_MODULES) return;
  uint32_t index = __atomic_fetch_add(&segment->module_count, 1, __ATOMIC_RELAXED);
  if (index >= MAX_MODULES) return;
  struct module *m = &segment->modules[index];
  *m = (struct module){start, 0, bias, absolute(name), 0};
  publish(m->end, end);
}

#ifdef DLFO_STRUCT_HAS_EH_DBASE

/* This takes no lock, so it is safe in the handler that takes samples. */
static void find_module(uint64_t address) {
  struct dl_find_object found;
  if (_dl_find_object((void *)address, &found)) return;
  struct link_map *map = found.dlfo_link_map;
  add_module((uint64_t)found.dlfo_map_start, (uint64_t)found.dlfo_map_end, map->l_addr, map->l_name);
}

#else

static int add_if_holding(struct dl_phdr_info *info, size_t size, void *wanted) {
  (void)size;
  uint64_t address = *(uint64_t *)wanted, start = UINT64_MAX, end = 0;
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *header = &info->dlpi_phdr[i];
    uint64_t from = info->dlpi_addr + header->p_vaddr;
    if (header->p_type == PT_LOAD && from < start) start = from;
    if (header->p_type == PT_LOAD && from + header->p_memsz > end) end = from + header->p_memsz;
  }
  if (address < start || address >= end) return 0;
  add_module(start, end, info->dlpi_addr, info->dlpi_name);
  return 1;
}

static void find_module(uint64_t address) { dl_iterate_phdr(add_if_holding, &address); }

#endif

uint16_t module_of(uint64_t address) {
  if (!known_module(address)) {
    int error = errno;
    find_module(address);
    errno = error;
  }
  return known_module(address);
}

static int find_bias(struct dl_phdr_info *info, size_t size, void *bias) {
  (void)size;
  return info->dlpi_addr == *(uint64_t *)bias;
}

/* The next library may be loaded at the same address, where the nodes of this one must not be found. */
static void forget(uint32_t module) {
  segment->modules[module].unloaded = 1;
  for (uint32_t i = 0; i < segment->node_count && i < MAX_NODES; i++) {
    struct node *n = &segment->nodes[i];
    if (n->module == module + 1) __atomic_or_fetch(&n->address, UNLOADED, __ATOMIC_RELAXED);
  }
  __atomic_add_fetch(&unloads, 1, __ATOMIC_RELAXED);
}

uint32_t unloads;

EXPORT int dlclose(void *handle) {
  static int (*real)(void *);
  if (!real) real = dlsym(RTLD_NEXT, "dlclose");
  int result = real(handle);
  forget_unloaded_callers();
  for (uint32_t i = 0; segment && i < module_count(); i++) {
    struct module *m = &segment->modules[i];
    if (m->end && !m->unloaded && !dl_iterate_phdr(find_bias, &m->bias)) forget(i);
  }
  return result;
}
