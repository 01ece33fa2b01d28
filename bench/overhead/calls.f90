! Prints the nanoseconds of CPU time that one call of each class takes from Fortran.
program calls
  use mpi_f08
  implicit none
  integer, parameter :: count = 20000000
  type(MPI_Request) :: request
  integer :: word = 0, i
  logical :: found
  double precision :: t(4)

  call MPI_Init()
  call cpu_time(t(1))
  do i = 1, count
    call MPI_Send(word, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD)
  end do
  call cpu_time(t(2))
  do i = 1, count
    call MPI_Iprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, found, MPI_STATUS_IGNORE)
  end do
  call cpu_time(t(3))
  do i = 1, count
    call MPI_Isend(word, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_COMM_WORLD, request)
  end do
  call cpu_time(t(4))
  print '(a, 3f9.2)', 'takes', (t(2:4) - t(1:3)) * 1d9 / count
  call MPI_Finalize()
end program
