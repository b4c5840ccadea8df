! The special constants through the binding that BINDING selects: 77, 90 or 8. Needs 2 ranks.
program bindings
#if BINDING == 8
  use mpi_f08
  implicit none
  type(MPI_Request) :: requests(2)
#elif BINDING == 90
  use mpi
  implicit none
  integer :: requests(2)
#else
  implicit none
  include 'mpif.h'
  integer :: requests(2)
#endif
  integer :: rank, error, mine(8), theirs(8)
  integer(MPI_ADDRESS_KIND) :: largest_tag
  logical :: found

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  mine = rank + 1
  call MPI_Send(mine, 8, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, error)
  if (rank == 0) call MPI_Send(mine, 3, MPI_INTEGER, 1, 0, MPI_COMM_WORLD, error)
  if (rank == 1) call MPI_Recv(theirs, 8, MPI_INTEGER, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
  call MPI_Irecv(theirs, 8, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(1), error)
  call MPI_Isend(mine, 5, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, requests(2), error)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, error)
  call MPI_Allgatherv(MPI_IN_PLACE, 77, MPI_DATATYPE_NULL, mine, [1, 2], [0, 1], MPI_INTEGER, MPI_COMM_WORLD, error)
  call MPI_Allreduce(MPI_IN_PLACE, mine, 3, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, largest_tag, found, error)
  if (rank == 0) print '(4(i0, 1x), l1)', mine(1:3), theirs(5), found .and. largest_tag >= 32767
  call MPI_Finalize(error)
end program
