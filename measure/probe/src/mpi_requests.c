/* Follows requests from the call that makes them to the calls that start and complete them.
 *
 * MPI frees a handle inside the completing call, and another thread may get it again before that call has returned. So
 * a call first takes hold of the records of its requests, and a new record hides a held one with the same handle. */
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "mpi_probe.h"

struct request {
  struct request *next; /* in its bucket, or among the unused */
  word handle;
  struct transfer transfer;
  bool active, held;
};

enum { REQUEST_BITS = 14, REQUESTS_AT_ONCE = 1 << 10, FEW_REQUESTS = 32 };

static struct request *buckets[1 << REQUEST_BITS], *unused;
static bool locked;

static void lock(void) {
  while (unlikely(__atomic_test_and_set(&locked, __ATOMIC_ACQUIRE))) sched_yield();
}

static void unlock(void) { __atomic_clear(&locked, __ATOMIC_RELEASE); }

static struct request **bucket_for(word handle) { return &buckets[handle * 0x9e3779b97f4a7c15 >> (64 - REQUEST_BITS)]; }

/* Returns the newest record of a handle, unless that is held. */
static struct request *find(word handle) {
  struct request *r = *bucket_for(handle);
  while (r && r->handle != handle) r = r->next;
  return r && !r->held ? r : NULL;
}

static void drop(struct request *r) {
  struct request **link = bucket_for(r->handle);
  while (*link != r) link = &(*link)->next;
  *link = r->next;
  r->next = unused;
  unused = r;
}

static void add(struct request record) {
  struct request *stale = find(record.handle); /* it has completed unseen, as in a callback */
  if (stale) drop(stale);
  if (!unused && (unused = private_memory(REQUESTS_AT_ONCE * sizeof *unused))) {
    for (int i = 1; i < REQUESTS_AT_ONCE; i++) unused[i - 1].next = &unused[i];
  }
  struct request *r = unused, **bucket = bucket_for(record.handle);
  if (!r) return;
  unused = r->next;
  *r = record;
  r->next = *bucket;
  *bucket = r;
}

void track_request(struct call *c, struct transfer transfer) {
  word handle = handle_at(*c->last, 0);
  bool persistent = c->completion == PERSISTENT;
  transfer.envelope.is_request = true;
  if (!persistent) start_transfer(c, &transfer, NONBLOCKING);
  if (is_shared_request(handle)) {
    if (!persistent) complete_transfer(c, &transfer, NULL);
    return;
  }
  lock();
  add((struct request){.handle = handle, .transfer = transfer, .active = !persistent});
  unlock();
}

/* The requests of one call. */
struct batch {
  struct call *call;
  word handles;
  int count;
  struct request **records; /* null where a request has none */
  struct status *spare;     /* one for each, for a program that ignores statuses */
  char *statuses;
  struct request *few_records[FEW_REQUESTS];
  struct status few_statuses[FEW_REQUESTS];
};

/* Returns memory that is the thread's until it asks again, or null. */
static void *scratch(size_t bytes) {
  static __thread void *memory;
  static __thread size_t size;
  if (bytes > size) {
    if (memory) munmap(memory, size);
    size = (memory = private_memory(2 * bytes)) ? 2 * bytes : 0;
  }
  return memory;
}

/* Takes hold of the records of some requests, and returns whether there are any. */
static bool hold(struct batch *b, struct call *c, int count, word handles) {
  b->call = c;
  b->handles = handles;
  b->count = count;
  b->records = b->few_records;
  b->spare = b->few_statuses;
  if (count > FEW_REQUESTS) {
    if (!(b->records = scratch(count * (sizeof *b->records + sizeof *b->spare)))) return false;
    b->spare = (struct status *)(b->records + count);
  }
  bool any = false;
  lock();
  for (int i = 0; handles && i < count; i++) {
    if ((b->records[i] = find(handle_at(handles, i)))) any = b->records[i]->held = true;
  }
  unlock();
  return any;
}

/* Lets go of the records. MPI has changed the handle of each request that it has freed, even in a call that failed. */
static void release(struct batch *b) {
  lock();
  for (int i = 0; i < b->count; i++) {
    struct request *r = b->records[i];
    if (!r) continue;
    r->held = false;
    if (r->handle != handle_at(b->handles, i)) drop(r);
  }
  unlock();
}

/* Makes a call whose last argument is for some statuses. Returns whether it has records to release. */
static bool await(struct batch *b, struct call *c, int count, word handles, int statuses) {
  bool any = hold(b, c, count, handles);
  if (any && *c->last == mpi.status_ignore) *c->last = (word)memset(b->spare, 0, statuses * mpi.status_bytes);
  b->statuses = (char *)*c->last;
  forward(c);
  return any;
}

static void complete(struct batch *b, int index, int status_index) {
  struct request *r = index >= 0 && index < b->count ? b->records[index] : NULL;
  if (!r || !r->active) return;
  r->active = false;
  complete_transfer(b->call, &r->transfer, b->statuses + status_index * mpi.status_bytes);
}

/* A call that waits has no flag. */
static bool is_done(const struct call *c, word flag) { return (int)c->result == 0 && (!flag || *(int *)flag); }

static void await_all(struct call *c, int count, word handles, word flag) {
  struct batch b;
  if (!await(&b, c, count, handles, count)) return;
  for (int i = 0; is_done(c, flag) && i < count; i++) complete(&b, i, i);
  release(&b);
}

void mpi_wait(struct call *c) { await_all(c, 1, c->args[0], 0); }
void mpi_test(struct call *c) { await_all(c, 1, c->args[0], c->args[1]); }
void mpi_waitall(struct call *c) { await_all(c, (int)c->args[0], c->args[1], 0); }
void mpi_testall(struct call *c) { await_all(c, (int)c->args[0], c->args[1], c->args[2]); }

static void await_any(struct call *c, word flag) {
  struct batch b;
  if (!await(&b, c, (int)c->args[0], c->args[1], 1)) return;
  if (is_done(c, flag)) complete(&b, *(int *)c->args[2], 0);
  release(&b);
}

void mpi_waitany(struct call *c) { await_any(c, 0); }
void mpi_testany(struct call *c) { await_any(c, c->args[3]); }

void mpi_waitsome(struct call *c) {
  struct batch b;
  if (!await(&b, c, (int)c->args[0], c->args[1], (int)c->args[0])) return;
  const int *completed = (int *)c->args[2], *indices = (int *)c->args[3];
  for (int i = 0; is_done(c, 0) && i < *completed; i++) complete(&b, indices[i], i);
  release(&b);
}

void mpi_request_free(struct call *c) {
  struct batch b;
  bool any = hold(&b, c, 1, c->args[0]);
  /* A send whose request is freed goes on unseen. */
  if (forward(c) && any && b.records[0]->active && b.records[0]->transfer.kind == MESSAGE) {
    complete_transfer(c, &b.records[0]->transfer, NULL);
  }
  if (any) release(&b);
}

static void start(struct call *c, int count, word handles) {
  struct batch b;
  bool any = hold(&b, c, count, handles), started = forward(c);
  if (!any) return;
  for (int i = 0; started && i < count; i++) {
    struct request *r = b.records[i];
    if (!r) continue;
    start_transfer(c, &r->transfer, PERSISTENT);
    r->active = true;
    /* Open MPI replaces a request whose last message is still on its way. */
    if (r->handle == handle_at(handles, i)) continue;
    lock();
    add((struct request){.handle = handle_at(handles, i), .transfer = r->transfer, .active = r->active});
    unlock();
  }
  release(&b);
}

void mpi_start(struct call *c) { start(c, 1, c->args[0]); }
void mpi_startall(struct call *c) { start(c, (int)c->args[0], c->args[1]); }
