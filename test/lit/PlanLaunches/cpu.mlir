// RUN: ir-opt %s --mr-plan-launches --split-input-file --verify-diagnostics | FileCheck %s

// The body counts whole grains, keeps the request, and knows its buffers apart.
// CHECK-LABEL: func private @scale_launch(
// CHECK-SAME: memref<?xf32> {llvm.noalias}
// CHECK-SAME: memref<?xf32> {llvm.noalias}
// CHECK-SAME: %[[FIRST:[a-z0-9]+]]: index, %[[LAST:[a-z0-9]+]]: index)
// CHECK: scf.for %{{.*}} = %[[FIRST]] to %[[LAST]]
// CHECK: %[[BEGIN:.*]] = arith.muli %{{.*}}, %c16
// CHECK: scf.for %{{.*}} = %[[BEGIN]] to
// CHECK: {mr.parallel = 0 : i64, mr.vectorize = 16 : i64}
// CHECK-LABEL: func @scale(
// CHECK-NOT: scf.for
// CHECK: mr.launch @scale_launch(%arg0, %arg1,
func.func @scale(%x: memref<?xf32> {llvm.noalias}, %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  // expected-remark @below {{launch runs on threads}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}

// -----

// A buffer that a branch has chosen may be any other.
// CHECK-LABEL: func private @chosen_launch(
// CHECK-NOT: llvm.noalias
// CHECK: scf.for
func.func @chosen(%c: i1, %n: index, %x: memref<?xf32> {llvm.noalias}, %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.select %c, %x, %y : memref<?xf32>
  // expected-remark @below {{launch runs on threads}}
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %z[%i] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  }
  return
}

// -----

// CHECK-LABEL: func private @column_major_launch(
// CHECK: scf.for
// CHECK: scf.for %[[Y:.*]] = {{.*}} {
// CHECK-NEXT: scf.for %[[X:.*]] = {{.*}} {
// CHECK-NEXT: memref.store %{{.*}}[%[[Y]], %[[X]]]
// CHECK-NEXT: {mr.parallel = 1 : i64, mr.vectorize = 16 : i64}
// CHECK-NEXT: {mr.parallel = 0 : i64, mr.vectorize = 2 : i64}
func.func @column_major(%n: index, %v: f32, %a: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{launch runs on threads}}
  scf.parallel (%x, %y) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    memref.store %v, %a[%y, %x] : memref<?x?xf32>
  } {mr.vectorize = [16, 2]}
  return
}

// -----

// Each task starts from the identity, and the start value counts once. Partial
// sums may be infinite where no prefix is.
// CHECK-LABEL: func private @sum_launch(
// CHECK: %[[ZERO:.*]] = arith.constant -0.0
// CHECK: %[[PARTIAL:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %[[ZERO]])
// CHECK: arith.addf %{{.*}} fastmath<reassoc,contract> : f32
// CHECK: memref.store %[[PARTIAL]], {{.*}} : memref<256xf32>
// CHECK-LABEL: func @sum(
// CHECK: mr.launch @sum_launch({{.*}}) tiles(%[[TASKS:.*]]) work
// CHECK: %[[TOTAL:.*]] = scf.for {{.*}} to %[[TASKS]] {{.*}} iter_args(%{{.*}} = %arg1)
// CHECK: return %[[TOTAL]]
func.func @sum(%n: index, %start: f32, %x: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{launch runs on threads}}
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%start) -> f32 {
    %v = memref.load %x[%i] : memref<?xf32>
    scf.reduce(%v : f32) {
    ^add(%a: f32, %b: f32):
      %c = arith.addf %a, %b fastmath<ninf,contract> : f32
      scf.reduce.return %c : f32
    }
  }
  return %total : f32
}

// -----

// CHECK-LABEL: func @small(
// CHECK-NOT: mr.launch
// CHECK: scf.for
// CHECK: mr.vectorize = 8 : i64
func.func @small(%v: f32, %a: memref<64xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  // expected-remark @below {{launch runs on the calling thread}}
  scf.parallel (%i) = (%c0) to (%c64) step (%c1) {
    memref.store %v, %a[%i] : memref<64xf32>
  } {mr.vectorize = 8}
  return
}

// -----

// CHECK-LABEL: func @combiner_of_one_iteration(
// CHECK-NOT: mr.launch
// CHECK: scf.for
func.func @combiner_of_one_iteration(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-remark @below {{its results cannot be combined outside the loop}}
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^add(%a: index, %b: index):
      %scaled = arith.muli %a, %i : index
      %c = arith.addi %scaled, %b : index
      scf.reduce.return %c : index
    }
  }
  return %r : index
}
