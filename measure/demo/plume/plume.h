/* plume: smoke rising through air, with MPI between blocks of the grid and OpenMP inside each.
 *
 * It is a scale model, so that many ranks fit on a laptop: a block has few cells and particles, and each loop sleeps
 * for as long as it would work at full size. Its messages, barriers and waiting times are real. */
#ifndef PLUME_H
#define PLUME_H

#include <mpi.h>
#include <time.h>

enum { N = 8, LEVELS = 3, FACES = 6, BATCH = 50, MAX_PARTICLES = 8000 };

/* How many real ones a cell and a particle stand for. */
enum { CELL_SCALE = 24 * 24 * 24, PARTICLE_SCALE = 8000 };

#define INLINE static inline __attribute__((always_inline))

INLINE void work_for(double ns)
{
    nanosleep(&(struct timespec){(time_t)(ns / 1e9), (long)ns % 1000000000}, NULL);
}

/* A block of n³ cells, with one layer of ghost cells around it. */
typedef struct {
    int n;
    double *cell;
} Field;

#define AT(f, i, j, k) ((f).cell[((i) * ((f).n + 2) + (j)) * ((f).n + 2) + (k)])
#define NEIGHBOURS(f, i, j, k) \
    (AT(f, i - 1, j, k) + AT(f, i + 1, j, k) + AT(f, i, j - 1, k) + AT(f, i, j + 1, k) + \
     AT(f, i, j, k - 1) + AT(f, i, j, k + 1))

/* A loop over a field, whose body would take some nanoseconds for each real cell. */
#define EACH_CELL(f, ns) \
    for (int i = 1; i <= (f).n; i++) \
        for (int j = (work_for((ns) * CELL_SCALE * (f).n * (f).n), 1); j <= (f).n; j++) \
            for (int k = 1; k <= (f).n; k++)

typedef struct {
    double x[3], v[3];
} Particle;

typedef struct {
    int steps, balanced, checkpoint_every, iterations;
    double viscosity;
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

void set_up(Flow *flow, int argc, char **argv);
void exchange_halo(Flow *flow, Field f);
void choose_time_step(Flow *flow);
void advance_momentum(Flow *flow);
void solve_pressure(Flow *flow);
void advance_particles(Flow *flow);
void write_checkpoint(Flow *flow);

#endif
