// RUN: ir-opt %s --mr-plan-launches=gpu --split-input-file --verify-diagnostics | FileCheck %s

// The first induction variable is dense, so it is the digit that changes from
// one work-item to the next. A plain sweep keeps 16 bytes of lanes along it.
// CHECK-LABEL: gpu.func @column_major_launch(
// CHECK-SAME: memref<?x?xf16> {llvm.noalias, mr.alignment = 16 : i64}
// CHECK-SAME: known_block_size = array<i32: 128, 1, 1>
// CHECK: scf.for %[[ITEM:.*]] = %
// CHECK: %[[COLUMN:.*]] = arith.remui %[[ITEM]]
// CHECK: %[[ROW:.*]] = arith.divui %[[ITEM]]
// CHECK: %[[FIRST:.*]] = arith.muli %[[COLUMN]], %c8
// CHECK: scf.for %[[X:.*]] = %[[FIRST]] to
// CHECK: memref.store {{.*}}[%[[ROW]], %[[X]]]
// CHECK: {mr.parallel = 0 : i64, mr.vectorize = 8 : i64}

// CHECK-LABEL: gpu.func @column_major_unaligned(
// CHECK-NOT: mr.alignment
// CHECK-NOT: mr.vectorize
// CHECK: gpu.return

// CHECK-LABEL: func @column_major(
// CHECK: %[[ALIGNED:.*]] = mr.is_aligned %arg2, 16
// CHECK: scf.if %[[ALIGNED]]
// CHECK: gpu.launch_func @column_major_kernels::@column_major_launch
// CHECK: else
// CHECK: gpu.launch_func @column_major_kernels::@column_major_unaligned
func.func @column_major(%n: index, %v: f16, %a: memref<?x?xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{launch runs as a grid, with induction variable 0 on x and 8 points}}
  scf.parallel (%x, %y) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    memref.store %v, %a[%y, %x] : memref<?x?xf16>
  } {mr.vectorize = [32, 2]}
  return
}

// -----

// The store decides. The tile keeps both dimensions, aligned or not.
// CHECK-LABEL: gpu.func @transpose_launch(
// CHECK: {mr.parallel = 1 : i64, mr.vectorize = 4 : i64}
// CHECK: {mr.parallel = 0 : i64, mr.vectorize = 4 : i64}
// CHECK-LABEL: gpu.func @transpose_unaligned(
// CHECK-SAME: mr.variant
// CHECK: {mr.parallel = 1 : i64, mr.vectorize = 4 : i64}
// CHECK: {mr.parallel = 0 : i64, mr.vectorize = 4 : i64}
func.func @transpose(%n: index, %a: memref<?x?xf32>, %b: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{with induction variable 0 on x and 16 points}}
  scf.parallel (%y, %x) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %v = memref.load %a[%y, %x] : memref<?x?xf32>
    memref.store %v, %b[%x, %y] : memref<?x?xf32>
  } {mr.vectorize = [16, 16]}
  return
}

// -----

// Nested parallel loops are one grid, and density shows through a flat index.
// CHECK-LABEL: func @nested(
// CHECK-COUNT-1: gpu.launch_func
// CHECK-NOT: gpu.launch_func
func.func @nested(%n: index, %v: f32, %a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{with induction variable 0 on x and 1 point for}}
  // expected-remark @below {{vectorized: each lane is a work-item}}
  scf.parallel (%x) = (%c0) to (%n) step (%c1) {
    // expected-remark @below {{vectorized: the loop is a dimension of the launch}}
    scf.parallel (%y) = (%c0) to (%n) step (%c1) {
      %row = arith.muli %y, %n : index
      %at = arith.addi %row, %x : index
      memref.store %v, %a[%at] : memref<?xf32>
    } {mr.vectorize = 8}
  } {mr.vectorize = 1}
  return
}

// -----

// Alignment must not change the order of a float sum, so both kernels keep the
// tile. The start value is an argument, and nothing is filled.
// CHECK-LABEL: gpu.func @sum_launch(
// CHECK: {mr.parallel = 0 : i64, mr.vectorize = 4 : i64}
// CHECK-LABEL: gpu.func @sum_unaligned(
// CHECK: {mr.parallel = 0 : i64, mr.vectorize = 4 : i64}
// CHECK-LABEL: func @sum(
// CHECK: %[[RESULT:.*]] = memref.alloc() : memref<f32>
// CHECK-NOT: memref.store
// CHECK: gpu.launch_func @sum_kernels::@sum_launch {{.*}} %arg1 : f32
// CHECK: gpu.launch_func @sum_kernels::@sum_unaligned
// CHECK: gpu.launch_func @sum_kernels::@sum_finish {{.*}} %arg1 : f32
// CHECK-NOT: gpu.launch_func
// CHECK: %[[TOTAL:.*]] = memref.load %[[RESULT]][]
// CHECK-NEXT: return %[[TOTAL]]
func.func @sum(%n: index, %start: f32, %x: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{launch runs as a grid that reduces}}
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%start) -> f32 {
    %v = memref.load %x[%i] : memref<?xf32>
    scf.reduce(%v : f32) {
    ^add(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }
  } {mr.vectorize = 16}
  return %total : f32
}
