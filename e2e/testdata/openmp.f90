! Counts to 300 under a lock, a nestable lock and a critical section.
program counting
  use omp_lib
  implicit none
  integer(omp_lock_kind) :: lock
  integer(omp_nest_lock_kind) :: nest
  integer :: i, a = 0, b = 0, c = 0, threads = 0

  call omp_set_num_threads(3)
  call omp_init_lock(lock)
  call omp_init_nest_lock(nest)
  !$omp parallel
  !$omp do schedule(dynamic)
  do i = 1, 100
    call omp_set_lock(lock)
    a = a + 1
    call omp_unset_lock(lock)
    call omp_set_nest_lock(nest)
    b = b + omp_test_nest_lock(nest) - 1
    call omp_unset_nest_lock(nest)
    call omp_unset_nest_lock(nest)
    !$omp critical
    c = c + 1
    threads = omp_get_num_threads()
    !$omp end critical
  end do
  !$omp end do
  !$omp end parallel
  call omp_destroy_lock(lock)
  print '(i0, 1x, i0)', a + b + c, threads
end program
