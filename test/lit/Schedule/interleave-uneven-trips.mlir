// RUN: ir-opt %s --mr-pipeline=target=znver4 -o /dev/null 2>&1 | FileCheck %s

// The rows differ in length, so widening the tile would only add masked lanes.
// CHECK: remark: vectorized with 3 lanes
// CHECK-NOT: tiles at a time
func.func @ragged(%a: memref<?x?xi8> {llvm.noalias}, %b: memref<?x?xi8> {llvm.noalias}, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %first = arith.divsi %i, %c3 : index
    scf.parallel (%j) = (%first) to (%n) step (%c1) {
      %x = memref.load %a[%i, %j] : memref<?x?xi8>
      %y = memref.load %b[%first, %j] : memref<?x?xi8>
      %sum = arith.addi %x, %y : i8
      memref.store %sum, %a[%i, %j] : memref<?x?xi8>
    } {mr.vectorize = 3}
  } {mr.vectorize = 4}
  return
}
