#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "plume.h"

static void read_settings(Settings *s, int argc, char **argv)
{
    *s = (Settings){.checkpoint_every = 4, .iterations = 3, .viscosity = 0.01};
    s->steps = argc > 1 ? atoi(argv[1]) : 8;
    s->balanced = argc > 2 && strcmp(argv[2], "balanced") == 0;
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
    EACH_CELL(f, 4) {
        AT(f, i, j, k) = 0;
    }
    return f;
}

/* The smoke is thickest around one rank. A balanced run deals the same particles out evenly. */
static void seed_particles(Flow *flow)
{
    double own = 0, all = 0;
    int size;

    MPI_Comm_size(flow->grid, &size);
    for (int rank = 0; rank < size; rank++) {
        double distance = (rank - size / 3) / (0.1 * size + 0.5), count = 400 + 2000 * exp(-distance * distance);
        all += count;
        own += rank == flow->rank ? count : 0;
    }
    flow->particles = calloc(MAX_PARTICLES, sizeof(Particle));
    flow->particle_count = flow->settings.balanced ? all / size : own;
    for (int n = 0; n < flow->particle_count; n++)
        flow->particles[n] = (Particle){.x = {n % N + 0.5, n / N % N + 0.5, n / (N * N) % N + 0.5}};
}

void set_up(Flow *flow, int argc, char **argv)
{
    Field *fields[] = {&flow->velocity[0], &flow->velocity[1], &flow->velocity[2], &flow->pressure,
                       &flow->divergence,  &flow->residual,    &flow->direction,   &flow->scratch};

    MPI_Comm_rank(MPI_COMM_WORLD, &flow->rank);
    if (flow->rank == 0)
        read_settings(&flow->settings, argc, argv);
    MPI_Bcast(&flow->settings, sizeof flow->settings, MPI_BYTE, 0, MPI_COMM_WORLD);
    decompose_domain(flow);
    for (int i = 0; i < 8; i++)
        *fields[i] = new_field(N);
    for (int level = 0; level < LEVELS; level++) {
        flow->error[level] = new_field(N >> level);
        flow->defect[level] = new_field(N >> level);
    }
    AT(flow->divergence, 1, 1, 1) = 1;
    seed_particles(flow);
}
