/* What mpi.h would have said, for the two binary interfaces that nearly all MPIs have. */
#include <sched.h>

#include "mpi_probe.h"

struct mpi mpi;

static bool describe_open_mpi(struct mpi *m, const struct scope *scope) {
  *m = (struct mpi){
      .abi = OPEN_MPI, .handle_bytes = sizeof(void *), .status_bytes = sizeof(struct open_mpi_status),
      .proc_null = -2, .root = -4, .cart = 1, .graph = 2, .in_place = 1, .status_ignore = 0, .lock_exclusive = 1,
      .comm_world = (word)variable_in(scope, "ompi_mpi_comm_world"),
      .comm_null = (word)variable_in(scope, "ompi_mpi_comm_null"),
      .no_op = (word)variable_in(scope, "ompi_mpi_op_no_op"),
      .request_empty = (word)variable_in(scope, "ompi_request_empty"),
  };
  return function_in(scope, "ompi_mpi_comm_world");
}

static bool describe_mpich(struct mpi *m, const struct scope *scope) {
  *m = (struct mpi){
      .abi = MPICH, .handle_bytes = sizeof(int), .status_bytes = sizeof(struct mpich_status),
      .proc_null = -1, .root = -3, .cart = 2, .graph = 1, .in_place = -1, .status_ignore = 1, .lock_exclusive = 234,
      .comm_world = 0x44000000, .comm_null = 0x04000000, .no_op = 0x5800000e,
  };
  return function_in(scope, "MPIR_Dup_fn"); /* mpi.h names it, so it is part of the ABI */
}

bool adopt_abi(const struct scope *scope) {
  static bool claimed, adopted;
  struct mpi found;
  if (!describe_mpich(&found, scope) && !describe_open_mpi(&found, scope)) return false;
#define X(name) \
  if (!(found.name = (mpi_code)function_in(scope, "PMPI_" #name))) return false;
  MPI_QUERIES(X)
#undef X
  if (!__atomic_test_and_set(&claimed, __ATOMIC_RELAXED)) {
    mpi = found;
    publish(adopted, true);
  }
  while (!__atomic_load_n(&adopted, __ATOMIC_ACQUIRE)) sched_yield();
  return mpi.Comm_size == found.Comm_size;
}

bool was_cancelled(const void *status) {
  if (mpi.abi == OPEN_MPI) return ((const struct open_mpi_status *)status)->cancelled;
  return ((const struct mpich_status *)status)->bytes_high_and_cancelled & 1;
}

bool is_shared_request(word request) {
  enum { KIND_SHIFT = 30, BUILT_IN = 1 };
  return mpi.abi == OPEN_MPI ? request == mpi.request_empty : request >> KIND_SHIFT == BUILT_IN;
}

uint64_t bytes_of(int64_t count, word type) {
  int64_t size = 0;
  if (count > 0) mpi.Type_size_x(type, &size);
  return size > 0 ? (uint64_t)count * size : 0;
}
