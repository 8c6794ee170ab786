// RUN: ir-compile %s --target=vulkan --emit=mlir | FileCheck %s

// The host has tested the rows, so x is aligned; x + 2 is only half so, and
// x + 1 not at all. Rows of 6 floats are not tested.

// CHECK-LABEL: gpu.func @taps_launch(
// CHECK: arith.divui %{{.*}} : i32
// CHECK-DAG: vector.load %{{.*}}] {alignment = 16 : i64} : memref<?xf32>, vector<4xf32>
// CHECK-DAG: vector.load %{{.*}}] : memref<?xf32>, vector<4xf32>
// CHECK-DAG: vector.store %{{.*}}] {alignment = 8 : i64} : memref<?xf32>, vector<4xf32>
// CHECK-DAG: vector.store %{{.*}}] : memref<?xf32>, vector<4xf32>
// CHECK-LABEL: gpu.func @taps_unaligned(
// CHECK-NOT: alignment
// CHECK: gpu.return
func.func @taps(%w: index, %a: memref<?x?xf32> {llvm.noalias}, %b: memref<?x?xf32> {llvm.noalias},
                %c: memref<?x?xf32> {llvm.noalias}, %d: memref<?x6xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %h = memref.dim %a, %c0 : memref<?x?xf32>
  scf.parallel (%y, %x) = (%c0, %c0) to (%h, %w) step (%c1, %c1) {
    %x1 = arith.addi %x, %c1 : index
    %x2 = arith.addi %x, %c2 : index
    %u = memref.load %a[%y, %x] : memref<?x?xf32>
    %v = memref.load %b[%y, %x1] : memref<?x?xf32>
    memref.store %u, %c[%y, %x2] : memref<?x?xf32>
    memref.store %v, %d[%y, %x] : memref<?x6xf32>
  } {mr.vectorize = 16}
  return
}
