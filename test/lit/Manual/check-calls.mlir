// RUN: ir-opt %s --mr-check-calls --mr-simplify | FileCheck %s

func.func @clear(%a: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    memref.store %zero, %a[%i] : memref<?xf32>
  }
  return
}
// CHECK: mr.check {{.*}}the call needs indices
// CHECK: scf.for
