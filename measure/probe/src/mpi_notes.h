/* The values of the notes about MPI. The probe and the collector both include this file. */
#ifndef CUBIST_MPI_NOTES_H
#define CUBIST_MPI_NOTES_H

#include "layout.h"

enum { MAX_DIMENSIONS = 16 };

/* NOTE_TOPOLOGY: where the process lies in a Cartesian communicator. */
struct grid_place {
  int32_t dimensions;
  int32_t origin; /* the world rank of its first process if it is smaller than the world, else -1 */
  int32_t sizes[MAX_DIMENSIONS], periodic[MAX_DIMENSIONS], coordinates[MAX_DIMENSIONS];
};

/* NOTE_TRAFFIC: an array of what has been sent to each of the segment's ranks. */
struct flow {
  uint64_t messages, bytes;
};

#endif
