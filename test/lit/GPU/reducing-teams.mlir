// A launch that reduces gets teams for its rows, like any other. Its terms go
// through memory to a launch of their own.

// DEFINE: %{entry} =
// DEFINE: %{arguments} =
// DEFINE: %{run} = ir-run %s --entry=%{entry} --check
// DEFINE: %{test} = rm -f %t \
// DEFINE:   && env GPU_SIM_COUNTS=%t gpu-sim %{run} --device=cuda -- %{arguments} \
// DEFINE:   && %counts %t 'most_groups >= 8' 'sectors <= 2.1 * least_sectors' \
// DEFINE:   && gpu-sim %{run} --device=hip -- %{arguments} \
// DEFINE:   && %{run} --device=vulkan -- %{arguments}

// The running sum passes through the inner loop.
// REDEFINE: %{entry} = quadratic_form
// REDEFINE: %{arguments} = rand:24x1024 rand:24 rand:1024
// RUN: %{test}
// RUN: gpu-sim %{run} --device=cuda -- rand:0x8 rand:0 rand:8
// RUN: gpu-sim %{run} --device=cuda -- rand:3x0 rand:3 rand:0
func.func @quadratic_form(%a: memref<?x?xi32>, %x: memref<?xi32>, %y: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.constant 7 : i32
  %rows = memref.dim %a, %c0 : memref<?x?xi32>
  %columns = memref.dim %a, %c1 : memref<?x?xi32>
  %total = scf.for %i = %c0 to %rows step %c1 iter_args(%outer = %start) -> i32 {
    %left = memref.load %x[%i] : memref<?xi32>
    %row = scf.for %j = %c0 to %columns step %c1 iter_args(%sum = %outer) -> i32 {
      %element = memref.load %a[%i, %j] : memref<?x?xi32>
      %right = memref.load %y[%j] : memref<?xi32>
      %0 = arith.muli %left, %element : i32
      %1 = arith.muli %0, %right : i32
      %2 = arith.addi %sum, %1 : i32
      scf.yield %2 : i32
    }
    scf.yield %row : i32
  }
  return %total : i32
}

// The combiner has no known identity.
// REDEFINE: %{entry} = bits_of_rows
// REDEFINE: %{arguments} = rand:24x1024
// RUN: %{test}
func.func @bits_of_rows(%a: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %rows = memref.dim %a, %c0 : memref<?x?xi32>
  %columns = memref.dim %a, %c1 : memref<?x?xi32>
  %total = scf.parallel (%i) = (%c0) to (%rows) step (%c1) init (%zero) -> i32 {
    %row = scf.for %j = %c0 to %columns step %c1 iter_args(%sum = %zero) -> i32 {
      %element = memref.load %a[%i, %j] : memref<?x?xi32>
      %0 = arith.addi %sum, %element : i32
      scf.yield %0 : i32
    }
    scf.reduce(%row : i32) {
    ^bb0(%lhs: i32, %rhs: i32):
      %0 = arith.xori %lhs, %rhs : i32
      %1 = arith.andi %lhs, %rhs : i32
      %2 = arith.ori %0, %1 : i32
      scf.reduce.return %2 : i32
    }
  }
  return %total : i32
}
