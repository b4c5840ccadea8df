/* Turns an interrupted stack into nodes below the open one. All but the preparation runs in a signal handler. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <sys/auxv.h>
#include <unwind.h>

#include "sampling.h"

enum { MAX_FRAMES = 512, MUTEX_CODE_BYTES = 2048 };

/* In place of a region, this keeps a sample apart from a frame or a function with the same address. */
enum { SAMPLE_KEY = 1 };

static struct range {
  uint64_t start, end;
} libc, vdso, loader, probe, locking, unlocking;

static bool holds(struct range r, uint64_t address) { return address >= r.start && address < r.end; }

static struct range module_around(uint64_t address) {
  uint16_t module = module_of(address);
  if (!module) return (struct range){0, 0};
  return (struct range){segment->modules[module - 1].start, segment->modules[module - 1].end};
}

static struct range code_around(const char *function) {
  uint64_t address = (uint64_t)dlsym(RTLD_NEXT, function);
  return (struct range){address - MUTEX_CODE_BYTES, address + MUTEX_CODE_BYTES};
}

/* The last frame lies in the function that is open already, or in the one that started the thread. */
struct stack {
  uint64_t boundary;
  uint64_t function; /* where that of the first frame starts */
  uint32_t depth;
  bool interrupted; /* whether the handler's own frames have been passed */
  bool complete;
  uint64_t frames[MAX_FRAMES]; /* like return addresses, each is past the instruction that it stands for */
};

static _Unwind_Reason_Code step(struct _Unwind_Context *context, void *argument) {
  struct stack *s = argument;
  int at_signal;
  uint64_t address = _Unwind_GetIPInfo(context, &at_signal);
  if (!(s->interrupted |= at_signal)) return _URC_NO_REASON;
  s->complete = !address || _Unwind_GetCFA(context) - 8 >= s->boundary;
  if (s->complete || s->depth == MAX_FRAMES) return _URC_END_OF_STACK;
  if (!s->depth) {
    /* The insides of the C library have no names, and the line that calls it says more. */
    if (holds(libc, address) || holds(vdso, address)) return _URC_NO_REASON;
    s->function = _Unwind_GetRegionStart(context);
  }
  s->frames[s->depth++] = address + at_signal;
  return _URC_NO_REASON;
}

static void unwind(void *stack) { _Unwind_Backtrace(step, stack); }

void prepare_unwinding(void) {
  libc = module_around((uint64_t)gnu_get_libc_version());
  vdso = module_around(getauxval(AT_SYSINFO_EHDR));
  loader = module_around(getauxval(AT_BASE));
  probe = module_around((uint64_t)step);
  locking = code_around("pthread_mutex_lock");
  unlocking = code_around("pthread_mutex_unlock");
  unwind(&(struct stack){0}); /* the first use sets up tables */
}

/* The time of MPI calls and of waiting has its meaning, which it would lose in the functions of a runtime. */
static bool is_computing(struct thread *t) {
  static const char *const waits[] = {
      "barrier", "implicit barrier", "critical", "ordered", "taskwait", "wrapper", "thread create", "thread wait",
  };
  const struct node *open = t->current;
  if (t->muted || t->stopped || open->kind == NODE_BASE) return false;
  if (open->kind != NODE_REGION || !open->region) return true;
  const struct region *r = at(open->region);
  for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
    if (!strcmp(at(r->role), waits[i])) return false;
  }
  return strcmp(at(r->paradigm), "mpi") != 0;
}

/* Before glibc 2.35, unwinding takes the loader's lock. That is recursive, but not while it is being taken. */
static bool can_unwind_from(uint64_t address) {
  return !holds(probe, address) && !holds(loader, address) && !holds(locking, address) && !holds(unlocking, address);
}

void record_samples(struct thread *t, uint64_t address, uint64_t count) {
  if (!can_unwind_from(address) || !is_computing(t)) return;
  struct node *n = t->current;
  struct stack s = {.boundary = n->kind == NODE_FUNCTION ? n->slot : n->boundary};
  bool sound = survive(unwind, &s);
  /* The probe may be changing the tree, and its time is not the program's. */
  if (!s.depth || holds(probe, s.frames[0])) return;
  uint64_t instruction = s.frames[0] - 1;
  /* Where unwind tables are missing or wrong, only the instruction is certain. */
  if (!sound || (!s.complete && (s.depth == 1 || !module_of(s.frames[s.depth - 1])))) {
    s.depth = 1;
    s.function = module_of(instruction) ? instruction : 0;
  }
  s.frames[0] = s.function + 1; /* one node serves all samples of the function */
  for (uint32_t i = s.depth - s.complete; n && i > 0; i--) n = child_of(t, n, NODE_FRAME, s.frames[i - 1], 0);
  if (n && (n = child_of(t, n, NODE_SAMPLE, instruction, SAMPLE_KEY))) n->amounts[HITS] += count;
}
