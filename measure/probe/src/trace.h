/* Writing events to a thread's ring. Each function here needs a thread that has one. */

#pragma GCC visibility push(hidden)

/* trace.c */

extern struct rings *rings; /* null unless the run is traced */

/* Makes room for the rings behind the segment in its file, if the run is traced. */
void map_rings(int descriptor);
void give_ring(struct thread *t);
/* Prepares the calling thread's ring for one event at some time, or takes it away because tracing has stopped. */
void prepare_ring(void *time);
void write_record(struct thread *t, uint64_t header, int64_t time, uint64_t first, uint64_t second, uint64_t bytes,
                  uint64_t received);
void trace_words(struct thread *t, enum record_kind kind, int64_t time, const void *words, unsigned count);

/* trace_handles.c */

enum handle_kind { HANDLE_LOCK = 1, HANDLE_THREAD, HANDLE_COMMUNICATOR, HANDLE_GROUP, HANDLE_WINDOW, HANDLE_MESSAGE };

/* What the trace knows about something that the program refers to by an address or a number. */
struct handle {
  uint64_t key;
  uint32_t id, detail;
};

/* Returns a record that starts as zeros and stays for good. When there is no room, it is one that nobody keeps. */
struct handle *handle_for(enum handle_kind kind, uint64_t value);
/* A thread calls this once it holds a lock, and the next before it lets go of one that is no critical section. */
void trace_acquire(struct thread *t, uint64_t lock, bool nestable, int64_t time);
void trace_release(struct thread *t, uint64_t lock, bool nestable);

#pragma GCC visibility pop

INLINE bool is_traced(const struct thread *t) { return unlikely(t->ring); }

INLINE bool needs_preparing(const struct ring *r, int64_t time) {
  return unlikely(r->head >= r->checkpoint || time >> TIME_BITS != r->era);
}

/* A signal handler that gets in between may cost an event. The collector mends the nesting. */
INLINE void trace_visit(struct thread *t, enum tag tag, const struct node *n, int64_t time) {
  struct ring *r = t->ring;
  if (needs_preparing(r, time)) {
    call_preserving(prepare_ring, (void *)time);
    if (!t->ring) return;
  }
  uint64_t head = r->head;
  r->words[head % RING_WORDS] = (uint64_t)time << TIME_SHIFT | (uint32_t)(n - segment->nodes) << TAG_BITS | tag;
  publish(r->head, head + 1);
}

INLINE uint64_t record_header(enum record_kind kind, int mode, int64_t time, unsigned count) {
  return (uint64_t)time << TIME_SHIFT | mode << MODE_SHIFT | count << LENGTH_SHIFT | kind << TAG_BITS | TAG_RECORD;
}

/* Words are packed in registers. Read back from memory, they would wait for the stores that MPI has just made. */
INLINE void trace_record(struct thread *t, enum record_kind kind, int mode, int64_t time, struct record r) {
  write_record(t, record_header(kind, mode, time, r.received ? 4 : r.bytes ? 3 : 2), time,
               (uint32_t)r.peer | (uint64_t)r.tag << 32, r.scope | (uint64_t)r.id << 32, r.bytes, r.received);
}
