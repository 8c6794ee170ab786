// RUN: ir-opt %s --mr-transform-loops --split-input-file | FileCheck %s

// Each schedule is given, so these test the proofs and not the scheduler.

// The dependence (later, later) allows either order.
// CHECK-LABEL: func @interchange(
// CHECK: scf.for %[[J:.*]] = %{{.*}} to %arg2
// CHECK: scf.for %[[I:.*]] = %{{.*}} to %arg1
// CHECK: memref.load %arg0[%[[I]], %[[J]]]
// CHECK-NOT: mr.parallel
func.func @interchange(%a: memref<?x?xi32>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %m step %c1 {
    %below = arith.addi %i, %c1 : index
    scf.for %j = %c0 to %n step %c1 {
      %right = arith.addi %j, %c1 : index
      %v = memref.load %a[%i, %j] : memref<?x?xi32>
      memref.store %v, %a[%below, %right] : memref<?x?xi32>
    } {mr.schedule = {order = 0}}
  } {mr.schedule = {order = 1}}
  return
}

// -----

// The dependence (later, earlier) would run backwards.
// CHECK-LABEL: func @illegal_order(
// CHECK: scf.for %{{.*}} to %arg1
// CHECK: scf.for %{{.*}} to %arg2
// CHECK-NOT: order
func.func @illegal_order(%a: memref<?x?xi32>, %m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %m step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %below = arith.addi %i, %c1 : index
      %right = arith.addi %j, %c1 : index
      %v = memref.load %a[%i, %right] : memref<?x?xi32>
      memref.store %v, %a[%below, %j] : memref<?x?xi32>
    } {mr.schedule = {order = 0}}
  } {mr.schedule = {order = 1}}
  return
}

// -----

// A float sum without reassoc keeps its order, and the lanes stay for the
// vectorizer to judge.
// CHECK-LABEL: func @ordered_sum(
// CHECK: } {mr.schedule = {lanes = 8 : i64}}
func.func @ordered_sum(%x: memref<?xf32>, %n: index, %z: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %z) -> f32 {
    %v = memref.load %x[%i] : memref<?xf32>
    %next = arith.addf %s, %v : f32
    scf.yield %next : f32
  } {mr.schedule = {launch, lanes = 8}}
  return %r : f32
}

// -----

// Buffers that may overlap need the test, and the fallback is serial.
// CHECK-LABEL: func @overlap(
// CHECK: scf.for
// CHECK-NOT: mr.parallel
// CHECK: scf.if
// CHECK: } {mr.parallel = 0 : i64, mr.schedule = {launch, tested}}
// CHECK-NEXT: else
// CHECK-NOT: mr.parallel
// CHECK: } {mr.schedule = {serial}, mr.variant}

func.func @overlap(%x: memref<?xi32>, %y: memref<?xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %x[%i] : memref<?xi32>
    memref.store %v, %y[%i] : memref<?xi32>
  } {mr.schedule = {launch}}
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %x[%i] : memref<?xi32>
    memref.store %v, %y[%i] : memref<?xi32>
  } {mr.schedule = {launch, tested}}
  return
}

// -----

// A fixed element becomes a reduction, and a moving one an atomic.
// CHECK-LABEL: func @accumulations(
// CHECK: %[[TOTAL:.*]] = scf.for {{.*}} iter_args
// CHECK: memref.atomic_rmw addi
// CHECK: mr.parallel = 0
// CHECK: scf.if
// CHECK: arith.addi %{{.*}}, %[[TOTAL]]
func.func @accumulations(%keys: memref<?xindex> {llvm.noalias}, %bins: memref<?xi32> {llvm.noalias},
                         %count: memref<i32> {llvm.noalias}, %n: index, %w: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %key = memref.load %keys[%i] : memref<?xindex>
    %bin = memref.load %bins[%key] : memref<?xi32>
    %less = arith.subi %bin, %w : i32
    memref.store %less, %bins[%key] : memref<?xi32>
    %old = memref.load %count[] : memref<i32>
    %new = arith.addi %old, %w : i32
    memref.store %new, %count[] : memref<i32>
  } {mr.schedule = {launch, accumulates}}
  return
}
