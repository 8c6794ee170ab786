// RUN: ir-opt %s --mr-simplify 2>&1 | FileCheck %s

// CHECK: multiply to more than 65536 lanes, and are narrowed to 32, 64, 32
// CHECK: multiply to more than 65536 lanes, and are narrowed to 65536

// CHECK-LABEL: @nest
// CHECK: mr.vectorize = 32
// CHECK: mr.vectorize = [32, 64]
func.func @nest(%x: memref<?x?x?xi32>, %n: index, %v: i32) {
  affine.parallel (%i, %j) = (0, 0) to (symbol(%n), symbol(%n)) {
    affine.for %k = 0 to %n {
      affine.store %v, %x[%i, %j, %k] : memref<?x?x?xi32>
    } {mr.vectorize = 32}
  } {mr.vectorize = [128, 128]}
  return
}

// CHECK-LABEL: @huge
// CHECK: mr.vectorize = 65536
func.func @huge(%x: memref<?xi32>, %n: index, %v: i32) {
  affine.for %i = 0 to %n {
    affine.store %v, %x[%i] : memref<?xi32>
  } {mr.vectorize = 9223372036854775807}
  return
}
