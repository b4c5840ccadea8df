#!/bin/sh
# Measures the bundled runs anew, with the cubist on PATH and Open MPI. Use a quiet machine.
set -eu
here=$(cd "$(dirname "$0")" && pwd)

# The runs are published, so they get a host name and a folder of their own.
if [ "$(hostname)" != demo ]; then
	exec unshare --map-root-user --uts sh -c 'hostname demo && exec "$0"' "$here/record.sh"
fi
work=/tmp/plume
mkdir $work
trap 'rm -r $work' EXIT
cd "$here"
cubist cc mpicc -O2 -fno-inline -fopenmp -ffile-prefix-map="$here"=. plume/*.c -lm -o $work/plume
cd $work

export OMP_NUM_THREADS=4 OMP_WAIT_POLICY=passive OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_hwloc_base_binding_policy=none OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
cubist run -o runs/plume -- mpirun -n 16 ./plume 8
cubist run -o runs/plume-balanced -- mpirun -n 16 ./plume 8 balanced
OMP_NUM_THREADS=2 cubist run --trace -o runs/plume-traced -- mpirun -n 8 ./plume 2
rm -rf runs/*/pieces "$here/runs"
mv runs "$here/runs"
