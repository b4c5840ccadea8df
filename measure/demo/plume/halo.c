#include "plume.h"

static double outgoing[FACES][N * N], incoming[FACES][N * N];

/* Cell (a, b) of a face, in the ghost layer at depth 0 and inside the block at depth 1. */
INLINE double *face_cell(Field f, int face, int depth, int a, int b)
{
    int layer = face % 2 ? f.n + 1 - depth : depth;
    return face < 2 ? &AT(f, layer, a, b) : face < 4 ? &AT(f, a, layer, b) : &AT(f, a, b, layer);
}

static void pack_faces(Field f)
{
    work_for(2e6);
    for (int face = 0; face < FACES; face++)
        for (int c = 0; c < f.n * f.n; c++)
            outgoing[face][c] = *face_cell(f, face, 1, 1 + c / f.n, 1 + c % f.n);
}

static void unpack_faces(Field f)
{
    work_for(2e6);
    for (int face = 0; face < FACES; face++)
        for (int c = 0; c < f.n * f.n; c++)
            *face_cell(f, face, 0, 1 + c / f.n, 1 + c % f.n) = incoming[face][c];
}

void exchange_halo(Flow *flow, Field f)
{
    MPI_Request requests[2 * FACES], *next = requests;

    for (int face = 0; face < FACES; face++)
        MPI_Irecv(incoming[face], f.n * f.n, MPI_DOUBLE, flow->neighbour[face], face ^ 1, flow->grid, next++);
    pack_faces(f);
    for (int face = 0; face < FACES; face++)
        MPI_Isend(outgoing[face], f.n * f.n, MPI_DOUBLE, flow->neighbour[face], face, flow->grid, next++);
    MPI_Waitall(2 * FACES, requests, MPI_STATUSES_IGNORE);
    unpack_faces(f);
}
