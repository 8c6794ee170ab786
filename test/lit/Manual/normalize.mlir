// RUN: ir-opt %s --mr-normalize --mr-simplify | FileCheck %s

// a[k] = i for every second i from 4, where k counts up from 0.
func.func @pack(%a: memref<8xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 4 to 20 step 2 iter_args(%k = %c0) -> index {
    memref.store %i, %a[%k] : memref<8xindex>
    %next = arith.addi %k, %c1 : index
    affine.yield %next : index
  }
  return
}
// CHECK: scf.for %[[I:.*]] = %c0 to %c8 step %c1 {
// CHECK: memref.store %{{.*}}, %arg0[%[[I]]]
