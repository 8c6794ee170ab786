// RUN: ir-opt %s --mr-plan-launches | FileCheck %s

func.func @fill(%a: memref<?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1048576 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %x, %a[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
// CHECK: func.func private @[[BODY:[^(]*]](
// CHECK: mr.vectorize = 16
// CHECK: func.func @fill(
// CHECK: mr.check {{.*}}the call needs indices
// CHECK: mr.launch @[[BODY]](
