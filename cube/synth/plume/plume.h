/* plume: smoke rising through air, with MPI between blocks of the grid and OpenMP inside each.
 * `cubist demo` builds and measures it. The larger run that `cubist serve` shows by default is simulated. */
#ifndef PLUME_H
#define PLUME_H

#include <mpi.h>

enum { N = 96, LEVELS = 3, FACES = 6, MAX_PARTICLES = 4000000 };

/* A block of n³ cells, with one layer of ghost cells around it. */
typedef struct {
    int n;
    double *cell;
} Field;

#define AT(f, i, j, k) ((f).cell[((i) * ((f).n + 2) + (j)) * ((f).n + 2) + (k)])
#define NEIGHBOURS(f, i, j, k) \
    (AT(f, i - 1, j, k) + AT(f, i + 1, j, k) + AT(f, i, j - 1, k) + AT(f, i, j + 1, k) + \
     AT(f, i, j, k - 1) + AT(f, i, j, k + 1))
#define EACH_CELL(f) \
    for (int i = 1; i <= (f).n; i++) \
        for (int j = 1; j <= (f).n; j++) \
            for (int k = 1; k <= (f).n; k++)

typedef struct {
    double x[3], v[3];
} Particle;

typedef struct {
    int steps, checkpoint_every;
    double viscosity, tolerance;
} Settings;

typedef struct {
    Settings settings;
    MPI_Comm grid;
    int rank, neighbour[FACES];
    double dt;
    Field velocity[3], pressure, divergence, residual, direction, scratch;
    Field error[LEVELS], defect[LEVELS];
    Particle *particles;
    int particle_count;
} Flow;

void set_up(Flow *flow);
void exchange_halo(Flow *flow, Field f);
void choose_time_step(Flow *flow);
void advance_momentum(Flow *flow);
void solve_pressure(Flow *flow);
void advance_particles(Flow *flow);
void write_checkpoint(Flow *flow);

#endif
