#include <stdio.h>
#include <stdlib.h>

#include "plume.h"

static void read_settings(Settings *s)
{
    FILE *file = fopen("plume.in", "r");
    if (!file || fscanf(file, "%d %d %lf %lf", &s->steps, &s->checkpoint_every, &s->viscosity, &s->tolerance) != 4)
        *s = (Settings){.steps = 200, .checkpoint_every = 50, .viscosity = 0.01, .tolerance = 1e-8};
    if (file)
        fclose(file);
}

static void decompose_domain(Flow *flow)
{
    int size, dims[3] = {0}, periodic[3] = {1, 1, 0};

    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Dims_create(size, 3, dims);
    MPI_Cart_create(MPI_COMM_WORLD, 3, dims, periodic, 0, &flow->grid);
    for (int axis = 0; axis < 3; axis++)
        MPI_Cart_shift(flow->grid, axis, 1, &flow->neighbour[2 * axis], &flow->neighbour[2 * axis + 1]);
}

static Field new_field(int n)
{
    Field f = {n, calloc((size_t)(n + 2) * (n + 2) * (n + 2), sizeof(double))};

    /* The thread that touches a page first decides which memory holds it. */
    #pragma omp parallel for
    EACH_CELL(f) {
        AT(f, i, j, k) = 0;
    }
    return f;
}

void set_up(Flow *flow)
{
    Field *fields[] = {&flow->velocity[0], &flow->velocity[1], &flow->velocity[2], &flow->pressure,
                       &flow->divergence,  &flow->residual,    &flow->direction,   &flow->scratch};

    MPI_Comm_rank(MPI_COMM_WORLD, &flow->rank);
    if (flow->rank == 0)
        read_settings(&flow->settings);
    MPI_Bcast(&flow->settings, sizeof flow->settings, MPI_BYTE, 0, MPI_COMM_WORLD);
    decompose_domain(flow);
    for (int i = 0; i < 8; i++)
        *fields[i] = new_field(N);
    for (int level = 0; level < LEVELS; level++) {
        flow->error[level] = new_field(N >> level);
        flow->defect[level] = new_field(N >> level);
    }
    flow->particles = calloc(MAX_PARTICLES, sizeof(Particle));

    /* The smoke starts in the first block. */
    flow->particle_count = flow->rank == 0 ? MAX_PARTICLES / 4 : MAX_PARTICLES / 40;
    for (int n = 0; n < flow->particle_count; n++)
        flow->particles[n] = (Particle){.x = {n % N + 0.5, n / N % N + 0.5, n / (N * N) % N + 0.5}};
}
