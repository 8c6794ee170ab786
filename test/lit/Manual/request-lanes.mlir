// RUN: ir-opt %s --mr-request-lanes | FileCheck %s

func.func @transpose(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    %v = memref.load %a[%i, %j] : memref<?x?xf32>
    memref.store %v, %b[%j, %i] : memref<?x?xf32>
  }
  return
}
// CHECK: mr.vectorize = [8, 8]
