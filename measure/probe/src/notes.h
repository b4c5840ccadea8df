/* The values of the notes. The probe and the collector both include this file. */
#ifndef CUBIST_NOTES_H
#define CUBIST_NOTES_H

#include "layout.h"

enum { MAX_DIMENSIONS = 16 };

/* NOTE_TOPOLOGY: where the process lies in a Cartesian communicator, or one thread in a topology of the program's. */
struct grid_place {
  int32_t dimensions;
  int32_t origin; /* the world rank of its first process if it is smaller than the world, else -1 */
  int32_t sizes[MAX_DIMENSIONS], periodic[MAX_DIMENSIONS], coordinates[MAX_DIMENSIONS];

  /* These are 0 for MPI's. */
  place name, names[MAX_DIMENSIONS];
  uint32_t thread; /* its index plus 1 */
};

/* NOTE_TRAFFIC: an array of what has been sent to each of the segment's ranks. */
struct flow {
  uint64_t messages, bytes;
};

#endif
