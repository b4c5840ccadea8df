#include "plume.h"

void write_checkpoint(Flow *flow)
{
    const int cells = (N + 2) * (N + 2) * (N + 2);
    MPI_File file;

    MPI_File_open(flow->grid, "plume.checkpoint", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    for (int axis = 0; axis < 3; axis++) {
        MPI_Offset offset = (MPI_Offset)(3 * flow->rank + axis) * cells * sizeof(double);
        MPI_File_write_at_all(file, offset, flow->velocity[axis].cell, cells, MPI_DOUBLE, MPI_STATUS_IGNORE);
    }
    MPI_File_close(&file);
}
