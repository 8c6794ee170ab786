// RUN: ir-opt %s --mr-flatten-ramps | FileCheck %s --implicit-check-not=scf.if

// One test, outside the loop, covers both strides.
// CHECK-LABEL: @unit_strides
// CHECK: arith.cmpi eq
// CHECK: arith.cmpi eq
// CHECK: %[[BOTH:.*]] = arith.andi
// CHECK: scf.if %[[BOTH]]
// CHECK: scf.for
// CHECK: vector.load
// CHECK: vector.store
// CHECK: else
// CHECK: scf.for
// CHECK-COUNT-4: memref.load
// CHECK-COUNT-4: memref.store
func.func @unit_strides(%a: memref<?xf32, strided<[?]>>, %b: memref<?xf32>, %s: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c4 {
    %r = mr.ramp %i [1] : vector<4xindex>
    %v = mr.load %a[%r] : memref<?xf32, strided<[?]>>[vector<4xindex>], vector<4xf32>
    %w = mr.ramp %i [%s] : vector<4xindex>
    mr.store %v, %b[%w] : memref<?xf32>[vector<4xindex>], vector<4xf32>
  }
  return
}

// A row's length is not likely to be 1.
// CHECK-LABEL: @column
// CHECK-COUNT-4: memref.load
func.func @column(%a: memref<?x?xf32>, %j: index) -> vector<4xf32> {
  %r = vector.step : vector<4xindex>
  %v = mr.load %a[%r, %j] : memref<?x?xf32>[vector<4xindex>, index], vector<4xf32>
  return %v : vector<4xf32>
}

// All work-items must reach the same barrier, so its loop is not copied.
// CHECK-LABEL: @barrier
// CHECK: scf.for
// CHECK: scf.if
// CHECK: gpu.barrier
// CHECK-NOT: gpu.barrier
func.func @barrier(%a: memref<?xf32>, %v: vector<4xf32>, %s: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c4 {
    %r = mr.ramp %i [%s] : vector<4xindex>
    mr.store %v, %a[%r] : memref<?xf32>[vector<4xindex>], vector<4xf32>
    gpu.barrier
  }
  return
}
