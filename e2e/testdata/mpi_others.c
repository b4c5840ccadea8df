/* Other things that define or look for MPI's functions. A macro selects one. */
#include <stdio.h>

#if defined TOOL
#include <mpi.h>

int MPI_Finalize(void) {
  int size;
  PMPI_Comm_size(MPI_COMM_WORLD, &size);
  printf("the tool saw %d\n", size);
  return PMPI_Finalize();
}

#elif defined STUB /* a serial library, with handles of its own and no profiling interface */
int MPI_Init(int *argc, char ***argv) { return 0; }

int MPI_Sendrecv(int *out, int a, int b, int c, int d, int *in, int e, int f, int g, int h, int comm, void *status) {
  *in = *out + comm;
  return status ? 1 : 0;
}

#elif defined STUB_USER
int MPI_Init(int *, char ***);
int MPI_Sendrecv(int *, int, int, int, int, int *, int, int, int, int, int, void *);

int use_stub(void) {
  int out = 40, in = 0;
  MPI_Init(NULL, NULL);
  return MPI_Sendrecv(&out, 1, 1, 0, 0, &in, 1, 1, 0, 0, 2, NULL) ? -1 : in;
}

#else /* a program that would use MPI if there were one */
__attribute__((weak)) int MPI_Initialized(int *), MPI_Get_version(int *, int *);

int main(void) {
  int initialized = 0, version = 0;
  if (MPI_Initialized && MPI_Initialized(&initialized)) return 1;
  if (MPI_Get_version && !MPI_Get_version(&version, &version)) return 2;
  printf("initialized %d\n", initialized);
}
#endif
