// RUN: ir-compile %s --target=sm_90 --emit=llvm | FileCheck %s

// The host has tested the rows, and the grains start so that the store to x + 2
// is aligned. Then x is only half so, and x + 1 not at all.
// Rows of 6 floats are not tested.

// CHECK-LABEL: taps_launch(
// CHECK: udiv i32
// CHECK-DAG: load <4 x float>, {{.*}} align 8
// CHECK-DAG: load <4 x float>, {{.*}} align 4
// CHECK-DAG: store <4 x float> {{.*}} align 16
// CHECK-DAG: store <4 x float> {{.*}} align 4
// CHECK-LABEL: taps_unaligned(
// CHECK-NOT: {{(load|store) .* align (8|16)}}
// CHECK: ret void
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
