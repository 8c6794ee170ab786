// RUN: ir-opt %s --mr-normalize --mr-transform-loops --split-input-file | FileCheck %s

// Each schedule is given, so these test the proofs and not the scheduler.

// CHECK-LABEL: func @peeled(
// CHECK: arith.maxsi
// CHECK: } {mr.variant}
// CHECK: scf.for %{{.*}} to %c62
// CHECK-NOT: arith.m{{(ax|in)}}si
// CHECK: scf.for
// CHECK: arith.minsi
// CHECK: } {mr.variant}
func.func @peeled(%a: memref<64xi32>, %b: memref<64xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  affine.for %x = 0 to 64 {
    %before = arith.subi %x, %c1 : index
    %after = arith.addi %x, %c1 : index
    %left = arith.maxsi %before, %c0 : index
    %right = arith.minsi %after, %c63 : index
    %0 = memref.load %a[%left] : memref<64xi32>
    %1 = memref.load %a[%right] : memref<64xi32>
    %2 = arith.subi %1, %0 : i32
    affine.store %2, %b[%x] : memref<64xi32>
  } {mr.schedule = {peeled}}
  return
}

// -----

// The sum may wrap, and then the clamp acts in the middle of the loop.
// CHECK-LABEL: func @shift_may_wrap(
// CHECK: scf.for
// CHECK: arith.maxsi
// CHECK: arith.minsi
// CHECK-NOT: scf.for
func.func @shift_may_wrap(%a: memref<64xi32>, %b: memref<64xi32>, %shift: index) {
  %c0 = arith.constant 0 : index
  %c63 = arith.constant 63 : index
  affine.for %x = 0 to 64 {
    %moved = arith.addi %x, %shift : index
    %low = arith.maxsi %moved, %c0 : index
    %at = arith.minsi %low, %c63 : index
    %0 = memref.load %a[%at] : memref<64xi32>
    affine.store %0, %b[%x] : memref<64xi32>
  } {mr.schedule = {peeled}}
  return
}

// -----

// CHECK-LABEL: func @flattened(
// CHECK-COUNT-2: memref.collapse_shape
// CHECK: scf.for %{{.*}} to %c189
// CHECK: memref.load {{.*}} : memref<192xi8>
func.func @flattened(%a: memref<64x3xi8>, %b: memref<63x3xi8>) {
  affine.for %x = 0 to 63 {
    affine.for %c = 0 to 3 {
      %0 = affine.load %a[%x + 1, %c] : memref<64x3xi8>
      affine.store %0, %b[%x, %c] : memref<63x3xi8>
    }
  } {mr.schedule = {flattened}}
  return
}

// -----

// CHECK-LABEL: func @skips_a_channel(
// CHECK-NOT: memref.collapse_shape
func.func @skips_a_channel(%a: memref<64x4xi8>, %b: memref<64x3xi8>) {
  affine.for %x = 0 to 64 {
    affine.for %c = 0 to 3 {
      %0 = affine.load %a[%x, %c] : memref<64x4xi8>
      affine.store %0, %b[%x, %c] : memref<64x3xi8>
    }
  } {mr.schedule = {flattened}}
  return
}
