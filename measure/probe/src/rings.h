/* The rings through which a traced process passes its events to the collector. Both include this file.
 *
 * They follow the segment in the same memory file, one for each thread. A thread writes words and then moves its head;
 * the collector reads them and then moves the tail. Both positions only grow. */
#ifndef CUBIST_RINGS_H
#define CUBIST_RINGS_H

#include <stdint.h>

enum { RING_WORDS = 1 << 19, MAX_RINGS = 1 << 11 };

/* An event's first word has a tag in its low bits and the low bits of its time in the high ones. Between them, an entry
 * or an exit has the index of its node, and a record has its kind, the number of words that follow, and a mode. */
enum { TAG_BITS = 3, LENGTH_SHIFT = 11, MODE_SHIFT = 16, TIME_SHIFT = 24, TIME_BITS = 64 - TIME_SHIFT };
enum tag {
  TAG_ENTER = 1,
  TAG_LEAVE,
  TAG_RECORD,
  TAG_ERA, /* in place of a time, it has the high bits of the times that follow */
};

/* The words of a record. It may end early, where the rest would be zero. */
struct record {
  int32_t peer; /* a rank in the communicator or window, or -1 */
  uint32_t tag;
  uint32_t scope; /* a communicator or a window, each counted from 1 */
  uint32_t id;    /* of a request */
  uint64_t bytes, received;
};

enum { WORLD = 1 }; /* the communicator that needs no definition */

/* A group is the place in the heap of a count and that many ranks of the world, or 0 for the whole world. */

enum record_kind {
  RECORD_SEND,            /* with an id, it only starts */
  RECORD_SEND_DONE,
  RECORD_RECEIVE_POSTED,
  RECORD_RECEIVE,
  RECORD_CANCELLED,
  RECORD_COLLECTIVE,      /* the mode is OTF2's operation; a tag counts the calls that all ranks leave together */
  RECORD_COLLECTIVE_POSTED,
  RECORD_COMMUNICATOR,    /* defines the scope: the id is its parent, bytes its group, and with mode 1 received another */
  RECORD_WINDOW,          /* defines the scope: the id is its communicator; mode 0 means that recording is off */
  RECORD_WINDOW_FREED,
  RECORD_FENCE,
  RECORD_PUT,
  RECORD_GET,
  RECORD_ATOMIC,          /* the mode is OTF2's type */
  RECORD_EPOCH_BEGIN,     /* the mode is a side, and bytes the group */
  RECORD_EPOCH_END,
  RECORD_WINDOW_LOCK,     /* mode 1 is shared */
  RECORD_WINDOW_UNLOCK,
  RECORD_WINDOW_FLUSH,
  RECORD_TEAM,            /* thread `peer` of `tag` starts node `bytes`, in fork `id` of the thread with index `scope` */
  RECORD_ACQUIRE,         /* the id is the lock, and the tag the order */
  RECORD_RELEASE,
  RECORD_THREAD_CREATE,   /* the id is the thread's sequence number */
  RECORD_THREAD_BEGIN,
  RECORD_THREAD_WAIT,
  RECORD_COUNTERS,        /* its words are their totals, as of the next entry or exit */
  RECORD_STALL,           /* the ring was full until the time in bytes */
};

enum side { SIDE_ACCESS, SIDE_EXPOSURE };

struct ring {
  uint64_t head;
  uint64_t checkpoint; /* the head at which its thread next looks for room */
  int64_t era;
  uint64_t padding[13];
  uint64_t tail;
  _Alignas(4096) uint64_t words[RING_WORDS];
};

enum stop { NOT_STOPPED, STOPPED_BY_COLLECTOR, STOPPED_BY_STALL, STOPPED_BY_THREADS };

struct rings {
  uint32_t bell; /* a futex, which is 1 while a ring wants draining */
  uint32_t stop;
  int64_t stopped; /* the time at which the probe has stopped tracing */
  uint32_t gaps;   /* whether recording has been off */
  _Alignas(4096) struct ring all[];
};

#endif
