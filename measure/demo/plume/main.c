#include <stdio.h>

#include "plume.h"

static void time_step(Flow *flow)
{
    choose_time_step(flow);
    advance_momentum(flow);
    solve_pressure(flow);
    advance_particles(flow);
}

static void report(Flow *flow)
{
    long own = flow->particle_count, all = 0;
    MPI_Reduce(&own, &all, 1, MPI_LONG, MPI_SUM, 0, flow->grid);
    if (flow->rank == 0)
        printf("%d steps, %ld particles\n", flow->settings.steps, all);
}

int main(int argc, char **argv)
{
    static Flow flow;
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    set_up(&flow, argc, argv);
    for (int step = 1; step <= flow.settings.steps; step++) {
        time_step(&flow);
        if (step % flow.settings.checkpoint_every == 0)
            write_checkpoint(&flow);
    }
    report(&flow);
    MPI_Finalize();
    return 0;
}
