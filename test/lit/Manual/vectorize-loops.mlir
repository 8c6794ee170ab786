// RUN: ir-opt %s --mr-vectorize-loops --mr-simplify | FileCheck %s

// out[i + j] += 1, with lanes along both loops.
func.func @count(%out: memref<11xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      %one = arith.constant 1 : i32
      %old = affine.load %out[%i + %j] : memref<11xi32>
      %new = arith.addi %old, %one : i32
      affine.store %new, %out[%i + %j] : memref<11xi32>
    } {mr.vectorize = 8}
  } {mr.vectorize = 4}
  return
}
// CHECK-NOT: scf.for
// CHECK: %[[RAMP:.*]] = mr.ramp %{{.*}} [1, 1] : vector<4x8xindex>
// CHECK: mr.accumulate <add> %{{.*}}, %arg0[%[[RAMP]]]
