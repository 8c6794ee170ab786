// RUN: ir-opt %s --mr-vectorize-loops -o /dev/null 2>&1 | FileCheck %s --implicit-check-not='in sheared'

// Lengths within the head, past it, and with full tiles; rows with and without an edge.
// DEFINE: %{run} = ir-run %s --check --
// RUN: %{run} rand:0 rand:8 rand:400 rand:400 rand:400 rand:400
// RUN: %{run} rand:1 rand:11 rand:400 rand:400 rand:400 rand:400
// RUN: %{run} rand:17 rand:3 rand:400 rand:400 rand:400 rand:400
// RUN: %{run} rand:48 rand:16 rand:400 rand:400 rand:400 rand:400
// RUN: %{run} rand:203 rand:21 rand:400 rand:400 rand:400 rand:400
// RUN: %{run} rand:203 rand:21 rand:400 rand:400 same:0 rand:400
// RUN: ir-run %s --check --device=vulkan -- rand:203 rand:21 rand:400 rand:400 rand:400 rand:400
!Row = memref<?xi32>
func.func @shears(%a: !Row, %b: !Row {llvm.noalias}, %back: !Row {llvm.noalias},
                  %wide: !Row {llvm.noalias}, %shared: !Row, %costly: !Row {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %a, %c0 : !Row
  %m = memref.dim %b, %c0 : !Row
  affine.for %j = 0 to %m {
    // CHECK: :[[# @LINE + 1]]:5: remark: vectorized with 32 lanes, in sheared tiles
    affine.for %i = 0 to %n {
      %0 = affine.load %a[%i] : !Row
      %1 = affine.load %b[%j] : !Row
      %2 = arith.muli %0, %1 : i32
      %3 = affine.load %back[%i - %j + 30] : !Row
      %4 = arith.addi %3, %2 : i32
      affine.store %4, %back[%i - %j + 30] : !Row
    } {mr.vectorize = 32}
  } {mr.vectorize = 8}

  // Backwards, two apart, and under a condition.
  affine.for %j = 0 to %m {
    // CHECK: :[[# @LINE + 1]]:5: remark: vectorized with 16 lanes, in sheared tiles
    affine.for %i = 0 to %n {
      %0 = affine.load %a[%i] : !Row
      %1 = affine.load %b[%j] : !Row
      %2 = arith.xori %0, %1 : i32
      %3 = arith.cmpi sgt, %2, %zero : i32
      scf.if %3 {
        %4 = affine.load %wide[%j * 2 - %i + 250] : !Row
        %5 = arith.maxsi %4, %2 : i32
        affine.store %5, %wide[%j * 2 - %i + 250] : !Row
      }
    } {mr.vectorize = 16}
  } {mr.vectorize = 5}

  // Only where the test shows that no load sees the sums.
  %most = affine.max affine_map<()[n, m] -> (n - m, 0)>()[%n, %m]
  affine.for %j = 0 to %m {
    // CHECK: :[[# @LINE + 1]]:5: remark: vectorized with 16 lanes, in sheared tiles, under a run-time test
    affine.for %i = 0 to %most {
      %0 = affine.load %a[%i] : !Row
      %1 = affine.load %shared[%i + %j] : !Row
      %2 = arith.addi %1, %0 : i32
      affine.store %2, %shared[%i + %j] : !Row
    } {mr.vectorize = 16}
  } {mr.vectorize = 4}

  // Each row would compute the square again.
  affine.for %j = 0 to %m {
    affine.for %i = 0 to %n {
      %0 = affine.load %a[%i] : !Row
      %1 = arith.muli %0, %0 : i32
      %2 = affine.load %costly[%i + %j] : !Row
      %3 = arith.addi %2, %1 : i32
      affine.store %3, %costly[%i + %j] : !Row
    } {mr.vectorize = 16}
  } {mr.vectorize = 4}
  return
}
