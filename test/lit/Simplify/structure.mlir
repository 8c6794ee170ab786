// RUN: ir-opt %s --mr-simplify --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @affine_loops_keep_requests
// CHECK: scf.for %[[I:.*]] = %c1 to %{{.*}} step %c2
// CHECK:   %[[Q:.*]] = arith.floordivsi %[[I]], %c3
// CHECK:   %[[M:.*]] = arith.muli %[[Q]], %c3
// CHECK:   %[[R:.*]] = arith.subi %[[I]], %[[M]]
// CHECK:   memref.store %{{.*}}[%[[R]]]
// CHECK: } {mr.vectorize = 8 : i64}
func.func @affine_loops_keep_requests(%a: memref<?xf32>, %n: index, %x: f32) {
  affine.for %i = 1 to %n step 2 {
    affine.store %x, %a[%i mod 3] : memref<?xf32>
  } {mr.vectorize = 8}
  return
}

// -----

// The sum of nothing is +0.0.
// CHECK-LABEL: @affine_parallel
// CHECK: %[[ZERO:.*]] = arith.constant 0.000000e+00 : f32
// CHECK: scf.parallel {{.*}} init (%[[ZERO]])
// CHECK:   scf.reduce
// CHECK:     arith.addf
// CHECK: } {mr.vectorize = [2, 4]}
func.func @affine_parallel(%a: memref<8x8xf32>) -> f32 {
  %sum = affine.parallel (%i, %j) = (0, 0) to (8, 8) reduce ("addf") -> f32 {
    %0 = affine.load %a[%i, %j] : memref<8x8xf32>
    affine.yield %0 : f32
  } {mr.vectorize = [2, 4]}
  return %sum : f32
}

// -----

// CHECK-LABEL: @forall_and_if
// CHECK: scf.parallel
// CHECK:   arith.cmpi sge
// CHECK:   scf.if
// CHECK: } {mr.vectorize = 4 : i64}
func.func @forall_and_if(%a: memref<?xf32>, %n: index, %x: f32) {
  scf.forall (%i) in (%n) {
    scf.execute_region {
      memref.store %x, %a[%i] : memref<?xf32>
      scf.yield
    }
    affine.if affine_set<()[s] : (s - 2 >= 0)>()[%n] {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  } {mr.vectorize = 4}
  return
}

// -----

// CHECK-NOT: @square
// CHECK-LABEL: @calls_are_inlined
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: call @forever
func.func private @square(%x: f32) -> f32 {
  %0 = arith.mulf %x, %x : f32
  return %0 : f32
}
func.func @calls_are_inlined(%x: f32) -> f32 {
  %0 = call @square(%x) : (f32) -> f32
  %1 = call @square(%0) : (f32) -> f32
  %2 = call @forever(%1) : (f32) -> f32
  return %2 : f32
}
func.func private @forever(%x: f32) -> f32 {
  %0 = call @forever(%x) : (f32) -> f32
  return %0 : f32
}

// -----

// CHECK-LABEL: @constant_branch
// CHECK-NEXT: return
func.func @constant_branch(%a: memref<?xf32>, %x: f32) {
  %false = arith.constant false
  scf.if %false {
    // expected-remark @below {{nothing to vectorize}}
    affine.for %i = 0 to 8 {
      affine.store %x, %a[%i] : memref<?xf32>
    } {mr.vectorize = 8}
  }
  return
}

// -----

// CHECK-LABEL: @callers_come_first
// CHECK-COUNT-4: arith.addf
// CHECK-NEXT: return
// CHECK-NOT: @twice
func.func @callers_come_first(%x: f32) -> f32 {
  %0 = call @twice_twice(%x) : (f32) -> f32
  %1 = call @twice_twice(%0) : (f32) -> f32
  return %1 : f32
}
func.func private @twice_twice(%x: f32) -> f32 {
  %0 = call @twice(%x) : (f32) -> f32
  %1 = call @twice(%0) : (f32) -> f32
  return %1 : f32
}
func.func private @twice(%x: f32) -> f32 {
  %0 = arith.addf %x, %x : f32
  return %0 : f32
}

// -----

// CHECK-LABEL: @no_indices
// CHECK: return %c0
func.func @no_indices() -> index {
  %r = affine.linearize_index [] by () : index
  return %r : index
}
