/* Conjugate gradients, with one multigrid cycle as the preconditioner. */
#include "plume.h"

static void smooth(Field e, Field d)
{
    #pragma omp parallel for
    EACH_CELL(e, 19) {
        AT(e, i, j, k) = (AT(d, i, j, k) + NEIGHBOURS(e, i, j, k)) / 6;
    }
}

static void coarsen(Field coarse, Field e, Field d)
{
    EACH_CELL(coarse, 12) {
        int x = 2 * i, y = 2 * j, z = 2 * k;
        AT(coarse, i, j, k) = 4 * (AT(d, x, y, z) + NEIGHBOURS(e, x, y, z) - 6 * AT(e, x, y, z));
    }
}

static void refine(Field fine, Field coarse)
{
    EACH_CELL(fine, 2) {
        AT(fine, i, j, k) += AT(coarse, (i + 1) / 2, (j + 1) / 2, (k + 1) / 2);
    }
}

static void v_cycle(Flow *flow, int level, Field d)
{
    Field e = flow->error[level];

    smooth(e, d);
    if (level + 1 < LEVELS) {
        coarsen(flow->defect[level + 1], e, d);
        v_cycle(flow, level + 1, flow->defect[level + 1]);
        refine(e, flow->error[level + 1]);
    }
}

static void apply_laplacian(Field out, Field p)
{
    #pragma omp parallel for
    EACH_CELL(p, 11) {
        AT(out, i, j, k) = 6 * AT(p, i, j, k) - NEIGHBOURS(p, i, j, k);
    }
}

static double dot_product(Flow *flow, Field a, Field b)
{
    double sum = 0;

    #pragma omp parallel for reduction(+ : sum)
    EACH_CELL(a, 3) {
        sum += AT(a, i, j, k) * AT(b, i, j, k);
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, flow->grid);
    return sum;
}

static void add_scaled(Field y, double keep, double take, Field x)
{
    #pragma omp parallel for
    EACH_CELL(y, 3) {
        AT(y, i, j, k) = keep * AT(y, i, j, k) + take * AT(x, i, j, k);
    }
}

void solve_pressure(Flow *flow)
{
    Field r = flow->residual, p = flow->direction, z = flow->error[0], q = flow->scratch;
    double previous = 0;

    add_scaled(r, 0, 1, flow->divergence);
    for (int iteration = 0; iteration < flow->settings.iterations; iteration++) {
        v_cycle(flow, 0, r);
        double rz = dot_product(flow, r, z);
        add_scaled(p, previous ? rz / previous : 0, 1, z);
        exchange_halo(flow, p);
        apply_laplacian(q, p);
        double alpha = rz / dot_product(flow, p, q);
        add_scaled(flow->pressure, 1, alpha, p);
        add_scaled(r, 1, -alpha, q);
        previous = rz;
    }
}
