find_package(MPI REQUIRED COMPONENTS C)

add_executable(example-mpi sum_of_squares.c)
target_link_libraries(example-mpi PRIVATE MultiRamp::C MPI::MPI_C)

# Two local ranks, on any number of cores and as any user. They talk through
# shared memory, and reach their launcher over the loopback device.
set(local_ranks
  OMPI_ALLOW_RUN_AS_ROOT=1
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_btl=self,vader
  OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_hwloc_base_binding_policy=none
  OMPI_MCA_mpi_yield_when_idle=1
  OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_osc=sm
  OMPI_MCA_plm=isolated
  OMPI_MCA_pml=ob1
  OMPI_MCA_rmaps_base_oversubscribe=1)

foreach(device cpu vulkan)
  # The sum is (n - 1) * n * (2 * n - 1) / 6.
  multiramp_example_test(ExampleMPI_${device}
    "2 ranks: the squares below 1000003 sum to 333335833339500005\n"
    ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 2 $<TARGET_FILE:example-mpi> ${device})
  set_tests_properties(ExampleMPI_${device} PROPERTIES
    ENVIRONMENT "${local_ranks}"
    FAIL_REGULAR_EXPRESSION "error|exited|signal"
    TIMEOUT 120)
endforeach()
