// RUN: ir-opt %s --mr-vectorize-loops --mr-simplify -verify-diagnostics | FileCheck %s
// DEFINE: %{check} = ir-run %s --check
// RUN: %{check} --entry=argmax -- rand:203
// RUN: %{check} --entry=argmax -- zeros:203 | FileCheck %s --check-prefix=FIRST
// RUN: %{check} --entry=last_argmin -- zeros:203 | FileCheck %s --check-prefix=LAST
// RUN: %{check} --entry=own_combiner -- 3 rand:203
// RUN: %{check} --entry=differences -- rand:203 zeros:203
// RUN: %{check} --entry=recursive_filter -- rand:19x35
// FIRST: result0: {{.*}}= 0{{$}}
// LAST: result0: {{.*}}= 202{{$}}

// Each lane keeps its own best, and the iteration that gave it. Lanes are merged by halves, once.
// CHECK-LABEL: @argmax
// CHECK: scf.for {{.*}} -> (vector<8xf32>, vector<8xi32>)
// CHECK: arith.cmpf oeq, {{.*}} vector<4xf32>
// CHECK: arith.cmpf oeq, {{.*}} vector<2xf32>
// CHECK: arith.cmpf oeq, {{.*}} : f32
// CHECK: scf.for {{.*}} -> (index, f32)
func.func @argmax(%x: memref<203xf32>) -> (index, f32) {
  %none = arith.constant -1 : index
  %least = arith.constant 0xFF800000 : f32
  // expected-remark @below {{vectorized with 8 lanes}}
  %r:2 = affine.for %i = 0 to 203 iter_args(%where = %none, %best = %least) -> (index, f32) {
    %v = affine.load %x[%i] : memref<203xf32>
    %wins = arith.cmpf ogt, %v, %best : f32
    %next:2 = scf.if %wins -> (index, f32) {
      scf.yield %i, %v : index, f32
    } else {
      scf.yield %where, %best : index, f32
    }
    affine.yield %next#0, %next#1 : index, f32
  } {mr.vectorize = 8}
  return %r#0, %r#1 : index, f32
}

// CHECK-LABEL: @last_argmin
func.func @last_argmin(%x: memref<203xi8>) -> index {
  %none = arith.constant -1 : index
  %most = arith.constant -1 : i8
  // expected-remark @below {{vectorized with 7 lanes}}
  %r:2 = affine.for %i = 0 to 203 iter_args(%where = %none, %best = %most) -> (index, i8) {
    %v = affine.load %x[%i] : memref<203xi8>
    %stays = arith.cmpi ult, %best, %v : i8
    %0 = arith.select %stays, %where, %i : index
    %1 = arith.minui %v, %best : i8
    affine.yield %0, %1 : index, i8
  } {mr.vectorize = 7}
  return %r#0 : index
}

// A NaN would replace the best, and anything would replace a NaN.
// CHECK-LABEL: @unordered
func.func @unordered(%x: memref<203xf32>, %start: f32) -> f32 {
  // expected-remark @below {{is carried to the next iteration, and is no reduction}}
  %r = affine.for %i = 0 to 203 iter_args(%best = %start) -> f32 {
    %v = affine.load %x[%i] : memref<203xf32>
    %wins = arith.cmpf ugt, %v, %best : f32
    %0 = arith.select %wins, %v, %best : f32
    affine.yield %0 : f32
  } {mr.vectorize = 8}
  return %r : f32
}

// (a + 1)(b + 1) - 1. The start value counts once.
// CHECK-LABEL: @own_combiner
// CHECK: scf.for {{.*}} -> (vector<8xi32>)
// CHECK-NOT: nsw
// CHECK: arith.muli {{.*}} vector<4xi32>
// CHECK: arith.muli %arg0, %{{.*}} : i32
func.func @own_combiner(%start: i32, %x: memref<203xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 203 : index
  %even = arith.constant -2 : i32
  // expected-remark @below {{vectorized with 8 lanes}}
  %r = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%start) -> i32 {
    %v = memref.load %x[%i] : memref<203xi32>
    %w = arith.andi %v, %even : i32
    scf.reduce(%w : i32) {
    ^combine(%a: i32, %b: i32):
      %0 = arith.muli %a, %b : i32
      %1 = arith.addi %a, %b : i32
      %2 = arith.addi %0, %1 : i32
      scf.reduce.return %2 : i32
    }
  } {mr.vectorize = 8}
  return %r : i32
}

// The element before is loaded again.
// CHECK-LABEL: @differences
// CHECK: scf.for
// CHECK-COUNT-2: mr.load %arg0[%{{[^ ]*}}] : memref
// CHECK: arith.subf {{.*}} vector<8xf32>
func.func @differences(%x: memref<203xf32> {llvm.noalias}, %y: memref<203xf32> {llvm.noalias}) {
  %zero = arith.constant 0.0 : f32
  // expected-remark @below {{vectorized with 8 lanes}}
  affine.for %i = 0 to 203 iter_args(%before = %zero) -> f32 {
    %v = affine.load %x[%i] : memref<203xf32>
    %0 = arith.subf %v, %before : f32
    affine.store %0, %y[%i] : memref<203xf32>
    affine.yield %v : f32
  } {mr.vectorize = 8}
  return
}

// Not where the loop may have overwritten it.
// CHECK-LABEL: @differences_in_place
func.func @differences_in_place(%x: memref<203xf32>) {
  %zero = arith.constant 0.0 : f32
  // expected-remark @below {{is carried to the next iteration, and is no reduction}}
  affine.for %i = 0 to 203 iter_args(%before = %zero) -> f32 {
    %v = affine.load %x[%i] : memref<203xf32>
    %0 = arith.subf %v, %before : f32
    affine.store %0, %x[%i] : memref<203xf32>
    affine.yield %v : f32
  } {mr.vectorize = 8}
  return
}

// The row before stays in registers.
// CHECK-LABEL: @recursive_filter
// CHECK: scf.for {{.*}} iter_args(%[[BEFORE:.*]] = %{{.*}}) -> (vector<16xf32>)
// CHECK: %[[ROW:.*]] = mr.load
// CHECK-NOT: mr.load
// CHECK: arith.addf %[[BEFORE]], %[[ROW]]
func.func @recursive_filter(%a: memref<19x35xf32>) {
  // expected-remark @below {{vectorized with 16 lanes}}
  affine.for %x = 0 to 35 {
    affine.for %y = 1 to 19 {
      %0 = affine.load %a[%y - 1, %x] : memref<19x35xf32>
      %1 = affine.load %a[%y, %x] : memref<19x35xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %a[%y, %x] : memref<19x35xf32>
    }
  } {mr.vectorize = 16}
  return
}
