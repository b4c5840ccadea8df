/* The memory that a measured process shares with its collector. Both include this file.
 *
 * The probe only appends, and publishes each item with a release store. The program can scribble over all of it, so the
 * collector checks every index and follows no pointer. */
#ifndef CUBIST_LAYOUT_H
#define CUBIST_LAYOUT_H

#include <stdint.h>

enum {
  MAX_NODES = 1 << 21,
  MAX_THREADS = 1 << 14,
  MAX_MODULES = 1 << 12,
  MAX_COUNTERS = 8,
  HEAP_BYTES = 1 << 26,
};

/* Nanoseconds between the collector's updates of segment.pulse, once a function is throttled. */
enum { PULSE_PERIOD = 5000000 };

/* This bit is set in the address of a node once its library has been unloaded. */
#define UNLOADED (1ull << 63)

/* A place in the heap. Text there ends in a NUL, and place 0 is the empty text. */
typedef uint32_t place;

/* A region that is not a function: an MPI call, an OpenMP construct, or one that the user marked. */
struct region {
  place name, file, paradigm, role;
  int32_t line; /* 0 when unknown */
};

enum node_kind {
  NODE_FUNCTION,  /* an instrumented function that holds the address */
  NODE_FRAME,     /* a function found by unwinding, which is never timed; the address is a return address in it */
  NODE_REGION,    /* with an address, the name gets " @file:line" of that code */
  NODE_PARAMETER, /* the region's name is the key and its file the value; its line is 1 for a number */
  NODE_SAMPLE,    /* the address is where samples fell */
  NODE_START,     /* the start routine of a POSIX thread, at the address */
  NODE_METRIC,    /* the region's name is the metric's and its file the unit; its line is 1 for whole numbers.
                     The first amount holds the bits of its sum, which is a double. */
  NODE_BASE,      /* what a thread is in when it is in nothing */
};

enum node_mode {
  MODE_WATCHED,   /* every visit is timed, until the visits prove many and short */
  MODE_THROTTLED, /* visits are counted, and a random few are timed */
  MODE_HASTY,     /* every visit is timed, for a while without waiting for the processor: it has nothing to do */
  MODE_PINNED,    /* every visit is timed, always */
  MODE_EXCLUDED,  /* the collector has found that the filter drops it, so no visit is timed */
};

enum amount {
  BYTES_SENT,
  BYTES_RECEIVED,
  BYTES_PUT,
  BYTES_GET,
  BYTES_READ,
  BYTES_WRITTEN,
  HITS,
  AMOUNTS,
};

/* A node is one call path on one thread. Its parent comes before it, and may be another thread's: that is how a worker's
 * calls hang under the call path that forked it. A node is open at most once at a time, so it doubles as a stack frame.
 * Times are in ticks of the processor's time stamp counter. */
struct node {
  /* The first cache line is all that an untimed visit touches. */
  uint64_t address;
  struct node *parent;
  struct node *next; /* in its hash bucket */
  struct node *up;   /* what was open when it was entered */
  uint64_t slot;     /* where its return address lies; whatever starts at or above that has outlived it */
  int64_t entered;   /* the time, or minus the pulse for an untimed visit */
  uint64_t visits;
  place region;
  int32_t skip; /* visits until the next timed one; below 0, it counts the visits that decide on haste */

  /* An entry subtracts the time and an exit adds it, so one load gives the total: a negative one is still open. */
  int64_t ticks;
  int64_t shortest, longest;
  uint64_t timed;                  /* visits that ticks covers */
  uint64_t sampled, sampled_ticks; /* those of them that stand for the untimed ones */
  uint64_t boundary;               /* unwinding from inside it stops at this stack address */
  uint32_t thread;                 /* its index plus 1, which is stored last */
  uint16_t module;                 /* its index plus 1, or 0 */
  uint8_t kind, mode;

  uint64_t slow_ticks; /* of untimed visits that were so long that the pulse measured them */
  uint64_t amounts[AMOUNTS];
};

enum thread_kind { THREAD_MAIN, THREAD_OPENMP, THREAD_POSIX };

struct thread {
  struct node *current;
  struct node **buckets; /* private memory */
  int64_t last_time;     /* the last that it read */
  uint64_t random;
  uint32_t muted;    /* while it is not 0, nothing is entered */
  uint32_t counting; /* whether counters are read */
  struct node *base;
  void *paths; /* private memory of unwind.c */
  int64_t last_wait; /* the end of the last visit that was timed without haste */
  struct ring *ring; /* null unless it is traced */
  uint32_t index;
  uint16_t kind, number; /* the number within its team, for OpenMP */

  /* When it is not 0, the thread's open nodes ended at this time. Other threads may write it. */
  int64_t stopped;
  uint32_t vacant; /* whether its OpenMP worker has ended, so that another may take its place */
  uint32_t padding[9];
};
_Static_assert(sizeof(struct thread) == 128, "threads must not share cache lines");

/* A program or shared library. */
struct module {
  uint64_t start, end, bias;
  place path;
  uint32_t unloaded;
};

struct segment {
  /* The time of the collector's last two pulses. It is a coarse clock that costs one load. */
  int64_t pulse, previous_pulse;
  uint64_t padding[6];

  uint64_t address; /* of this segment in the process */
  int64_t started;
  int64_t started_nanoseconds; /* the same moment on CLOCK_MONOTONIC */
  int64_t finished;            /* 0 unless the process has ended normally */
  int64_t timing_cost;         /* the ticks that an empty visit seems to take */
  int32_t rank, ranks;         /* in MPI_COMM_WORLD; ranks is 0 before MPI_Init */
  uint32_t throttling;         /* whether any node has been throttled */
  uint32_t full;               /* whether anything went unrecorded for lack of room */
  uint32_t node_count, thread_count, module_count, heap_used;
  place program, command;
  place notes; /* the last of a list of struct note */

  /* Each call reads both the pulse and its thread. AMD's L1 cache confuses lines whose addresses differ in bits 12 and
   * 27, as these would behind the nodes, and a call would cost up to three times as much. */
  _Alignas(128) struct thread threads[MAX_THREADS];
  _Alignas(4096) struct node nodes[MAX_NODES];
  struct module modules[MAX_MODULES];
  int64_t counters[MAX_NODES][MAX_COUNTERS]; /* exclusive, so that open nodes have nothing pending */
  _Alignas(4096) char heap[HEAP_BYTES];
};

/* A note tells the collector something about the process. What its value holds depends on its kind. */
enum note_kind {
  NOTE_ATTRIBUTE, /* run metadata: text under a key */
  NOTE_WARNING,   /* the key is a sentence for the user, who is told once however many processes say it */
  NOTE_COUNTER,   /* the key names the counter whose index is the value */
  NOTE_TOPOLOGY,
  NOTE_TRAFFIC,
};

struct note {
  place previous, key, value;
  uint32_t kind;
};

/* The one byte of a message to the collector. The first comes with the segment's descriptor. */
enum { MESSAGE_STARTED = 's', MESSAGE_FINISHED = 'f' };

#endif
