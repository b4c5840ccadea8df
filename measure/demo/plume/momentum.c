#include <math.h>

#include "plume.h"

void choose_time_step(Flow *flow)
{
    Field *u = flow->velocity;
    double fastest = 1;

    #pragma omp parallel for reduction(max : fastest)
    EACH_CELL(u[0], 4) {
        fastest = fmax(fastest, fabs(AT(u[0], i, j, k)) + fabs(AT(u[1], i, j, k)) + fabs(AT(u[2], i, j, k)));
    }
    MPI_Allreduce(MPI_IN_PLACE, &fastest, 1, MPI_DOUBLE, MPI_MAX, flow->grid);
    flow->dt = 0.5 / fmax(fastest, 1);
}

static void advect(Flow *flow, Field q)
{
    Field *u = flow->velocity;

    #pragma omp parallel for
    EACH_CELL(q, 21) {
        double carried = AT(u[0], i, j, k) * (AT(q, i + 1, j, k) - AT(q, i - 1, j, k)) +
                         AT(u[1], i, j, k) * (AT(q, i, j + 1, k) - AT(q, i, j - 1, k)) +
                         AT(u[2], i, j, k) * (AT(q, i, j, k + 1) - AT(q, i, j, k - 1));
        AT(flow->scratch, i, j, k) = AT(q, i, j, k) - flow->dt * carried / 2;
    }
}

static void diffuse(Flow *flow, Field q)
{
    Field s = flow->scratch;
    double rate = flow->dt * flow->settings.viscosity;

    #pragma omp parallel for
    EACH_CELL(q, 9) {
        AT(q, i, j, k) = AT(s, i, j, k) + rate * (NEIGHBOURS(s, i, j, k) - 6 * AT(s, i, j, k));
    }
}

void advance_momentum(Flow *flow)
{
    for (int axis = 0; axis < 3; axis++) {
        exchange_halo(flow, flow->velocity[axis]);
        advect(flow, flow->velocity[axis]);
        diffuse(flow, flow->velocity[axis]);
    }
}
