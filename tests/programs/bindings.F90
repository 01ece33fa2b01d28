! One program for the three Fortran bindings. Per rank: 101 blocking calls, 2 posting.
program bindings
#if defined(BINDING_f08)
  use mpi_f08
#elif defined(BINDING_module)
  use mpi
#endif
  implicit none
#if defined(BINDING_header)
  include 'mpif.h'
#endif
#if defined(BINDING_f08)
  type(MPI_Request) :: requests(2)
#else
  integer :: requests(2)
#endif
  integer :: rank, total, echo, i, status

  call MPI_Init(status)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, status)
  do i = 1, 50
    call MPI_Barrier(MPI_COMM_WORLD, status)
    call MPI_Allreduce(rank, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, status)
  end do
  call MPI_Irecv(echo, 1, MPI_INTEGER, rank, 0, MPI_COMM_WORLD, requests(1), status)
  call MPI_Isend(total, 1, MPI_INTEGER, rank, 0, MPI_COMM_WORLD, requests(2), status)
  call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE, status)
  if (rank == 0) print '(a, i0)', 'sum ', total
  call MPI_Finalize(status)
end program
