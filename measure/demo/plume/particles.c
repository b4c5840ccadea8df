/* The grid is split evenly, but the smoke is not: a rank's work here follows the particles in its block. */
#include <math.h>

#include "plume.h"

enum { MAX_LEAVING = 1000 };

static Particle leaving[FACES][MAX_LEAVING], arriving[FACES][MAX_LEAVING];
static int leaving_count[FACES];

static void interpolate_velocity(const Flow *flow, const Particle *p, int count, double u[][3])
{
    work_for(78.0 * PARTICLE_SCALE * count);
    for (int n = 0; n < count; n++)
        for (int axis = 0; axis < 3; axis++) {
            const double *x = p[n].x;
            u[n][axis] = 0;
            for (int corner = 0; corner < 8; corner++) {
                int a = (int)x[0] + (corner & 1), b = (int)x[1] + (corner >> 1 & 1), c = (int)x[2] + (corner >> 2);
                double weight = (1 - fabs(x[0] - a)) * (1 - fabs(x[1] - b)) * (1 - fabs(x[2] - c));
                u[n][axis] += weight * AT(flow->velocity[axis], a, b, c);
            }
        }
}

static void apply_drag(Particle *p, int count, double u[][3], double dt)
{
    work_for(45.0 * PARTICLE_SCALE * count);
    for (int n = 0; n < count; n++)
        for (int axis = 0; axis < 3; axis++) {
            double slip = u[n][axis] - p[n].v[axis];
            p[n].v[axis] += dt * slip * (1 + 0.15 * pow(fabs(slip), 0.687));
            p[n].x[axis] += dt * p[n].v[axis];
        }
}

static void push_particles(Flow *flow)
{
    #pragma omp parallel for schedule(static)
    for (int first = 0; first < flow->particle_count; first += BATCH) {
        int count = fmin(BATCH, flow->particle_count - first);
        double u[BATCH][3];
        interpolate_velocity(flow, &flow->particles[first], count, u);
        apply_drag(&flow->particles[first], count, u, flow->dt);
    }
}

static void sort_out_leavers(Flow *flow)
{
    work_for(3.0 * PARTICLE_SCALE * flow->particle_count);
    for (int face = 0; face < FACES; face++) {
        leaving_count[face] = 0;
        for (int n = flow->particle_count - 1; n >= 0 && leaving_count[face] < MAX_LEAVING; n--) {
            double *x = &flow->particles[n].x[face / 2];
            if (face % 2 ? *x < N : *x >= 0)
                continue;
            *x += face % 2 ? -N : N;
            leaving[face][leaving_count[face]++] = flow->particles[n];
            flow->particles[n] = flow->particles[--flow->particle_count];
        }
    }
}

static void migrate_particles(Flow *flow)
{
    MPI_Request requests[2 * FACES], *next = requests;
    MPI_Status statuses[2 * FACES];

    for (int face = 0; face < FACES; face++)
        MPI_Irecv(arriving[face], sizeof arriving[face], MPI_BYTE, flow->neighbour[face], face ^ 1, flow->grid, next++);
    sort_out_leavers(flow);
    for (int face = 0; face < FACES; face++) {
        int bytes = leaving_count[face] * sizeof(Particle);
        MPI_Isend(leaving[face], bytes, MPI_BYTE, flow->neighbour[face], face, flow->grid, next++);
    }
    MPI_Waitall(2 * FACES, requests, statuses);
    for (int face = 0, bytes; face < FACES; face++) {
        MPI_Get_count(&statuses[face], MPI_BYTE, &bytes);
        for (size_t n = 0; n < bytes / sizeof(Particle) && flow->particle_count < MAX_PARTICLES; n++)
            flow->particles[flow->particle_count++] = arriving[face][n];
    }
}

void advance_particles(Flow *flow)
{
    push_particles(flow);
    migrate_particles(flow);
}
