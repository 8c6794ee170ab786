// RUN: ir-opt %s --mr-normalize --mr-simplify | FileCheck %s
// RUN: ir-opt %s --mr-normalize --mr-simplify -o %t.once
// RUN: ir-opt %t.once --mr-normalize --mr-simplify | diff %t.once -

// None of these loops has a request.

// CHECK-LABEL: func @parallel(
// CHECK: scf.for %{{.*}} = %c0 to %c4 step %c1 iter_args
// CHECK: scf.for %{{.*}} = %c0 to %arg0 step %c1 iter_args(%[[BEST:.*]] =
// CHECK: %[[NEXT:.*]] = mr.contribution
// CHECK: arith.cmpf ogt, %[[BEST]], %[[NEXT]]
// CHECK: {mr.parallel = 1 : i64}
// CHECK: {mr.parallel = 0 : i64}
func.func @parallel(%n: index, %x: memref<?x?xf32>, %z: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %r = scf.parallel (%i, %j) = (%c1, %c0) to (%c8, %n) step (%c2, %c1) init (%z) -> f32 {
    %v = memref.load %x[%i, %j] : memref<?x?xf32>
    scf.reduce(%v : f32) {
    ^larger(%a: f32, %b: f32):
      %is = arith.cmpf ogt, %a, %b : f32
      %c = arith.select %is, %a, %b : f32
      scf.reduce.return %c : f32
    }
  }
  return %r : f32
}

// The extent is 2^63 + 2, which only an unsigned division gets right.
// CHECK-LABEL: func @far_apart(
// CHECK: scf.for %{{.*}} = %c0 to %c5 step %c1
func.func @far_apart(%out: memref<index>) {
  %low = arith.constant -4611686018427387905 : index
  %high = arith.constant 4611686018427387905 : index
  %step = arith.constant 2305843009213693952 : index
  scf.for %i = %low to %high step %step {
    memref.store %i, %out[] : memref<index>
  }
  return
}

// CHECK-LABEL: func @forwarded(
// CHECK: scf.for {{.*}} iter_args(%[[BEFORE:.*]] =
// CHECK-NOT: memref.load
// CHECK: arith.muli %[[BEFORE]], %[[BEFORE]]
func.func @forwarded(%a: memref<9xi32>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<9xi32>
    %square = arith.muli %v, %v : i32
    affine.store %square, %a[%i + 1] : memref<9xi32>
  }
  return
}

// CHECK-LABEL: func @view_and_invariant(
// CHECK: %[[TWICE:.*]] = arith.addf
// CHECK: scf.for %[[I:.*]] =
// CHECK-NEXT: memref.store %[[TWICE]], %arg0[%[[I]], %c3]
func.func @view_and_invariant(%a: memref<8x8xf32>, %x: f32) {
  %c3 = arith.constant 3 : index
  affine.for %i = 0 to 8 {
    %row = memref.subview %a[%i, 0] [1, 8] [1, 1] : memref<8x8xf32> to memref<8xf32, strided<[1], offset: ?>>
    %twice = arith.addf %x, %x : f32
    memref.store %twice, %row[%c3] : memref<8xf32, strided<[1], offset: ?>>
  }
  return
}

// CHECK-LABEL: func @only_an_induction(
// CHECK-NOT: scf.for
// CHECK: return
func.func @only_an_induction(%n: index, %k: index) -> index {
  %r = affine.for %i = 0 to %n iter_args(%s = %n) -> index {
    %next = arith.addi %s, %k : index
    affine.yield %next : index
  }
  return %r : index
}
