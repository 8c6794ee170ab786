// RUN: ir-opt %s --mr-flatten-ramps | FileCheck %s --implicit-check-not=store \
// RUN:   --implicit-check-not=arith.addf --implicit-check-not=scf.if

// CHECK-LABEL: @outer_stride_zero
// CHECK: vector.load
// CHECK-COUNT-4: arith.addf {{.*}} vector<8xf32>
// CHECK: vector.store
func.func @outer_stride_zero(%a: memref<?xf32>, %v: vector<4x8xf32>, %i: index) {
  %r = mr.ramp %i [0, 1] : vector<4x8xindex>
  mr.accumulate <add> %v, %a[%r] fastmath<reassoc>
      : memref<?xf32>[vector<4x8xindex>], vector<4x8xf32>
  return
}

// Eight rows are reduced together, in seven additions.
// CHECK-LABEL: @inner_stride_zero
// CHECK-COUNT-8: arith.addf {{.*}} vector<8xf32>
// CHECK: vector.store {{.*}} vector<8xf32>
func.func @inner_stride_zero(%a: memref<?xf32>, %b: memref<?xf32>, %i: index) {
  %s = mr.ramp %i [100, 1] : vector<8x8xindex>
  %v = mr.load %b[%s] : memref<?xf32>[vector<8x8xindex>], vector<8x8xf32>
  %r = mr.ramp %i [1, 0] : vector<8x8xindex>
  mr.accumulate <add> %v, %a[%r] fastmath<reassoc>
      : memref<?xf32>[vector<8x8xindex>], vector<8x8xf32>
  return
}

// CHECK-LABEL: @in_lane_order
// CHECK: %[[OLD:.*]] = memref.load
// CHECK: %[[V0:.*]] = vector.extract %arg1[0]
// CHECK: %[[S0:.*]] = arith.addf %[[OLD]], %[[V0]] : f32
// CHECK: %[[V1:.*]] = vector.extract %arg1[1]
// CHECK: %[[S1:.*]] = arith.addf %[[S0]], %[[V1]] : f32
// CHECK: %[[V2:.*]] = vector.extract %arg1[2]
// CHECK: %[[S2:.*]] = arith.addf %[[S1]], %[[V2]] : f32
// CHECK: memref.store %[[S2]]
func.func @in_lane_order(%a: memref<?xf32>, %v: vector<3xf32>, %i: index) {
  mr.accumulate <add> %v, %a[%i] : memref<?xf32>[index], vector<3xf32>
  return
}

// out[i + j] += x[i] * w[j], in order: the shift is in the address of x, not a shuffle.
// CHECK-LABEL: @sheared
// CHECK-COUNT-2: arith.addf {{.*}} vector<8xf32>
// CHECK: vector.store {{.*}}[%c0]
// CHECK-NOT: vector.shuffle
// CHECK: vector.load %arg1[%c8]
// CHECK: arith.addf
// CHECK-NOT: vector.shuffle
// CHECK: vector.load %arg1[%c7]
// CHECK: arith.addf
// CHECK: vector.store {{.*}}[%c8]
// CHECK: arith.addf {{.*}} : f32
// CHECK: memref.store {{.*}}[%c16]
func.func @sheared(%out: memref<17xf32> {llvm.noalias}, %x: memref<16xf32>, %w: memref<2xf32>) {
  %c0 = arith.constant 0 : index
  %i = mr.ramp %c0 [0, 1] : vector<2x16xindex>
  %j = mr.ramp %c0 [1, 0] : vector<2x16xindex>
  %xs = mr.load %x[%i] : memref<16xf32>[vector<2x16xindex>], vector<2x16xf32>
  %ws = mr.load %w[%j] : memref<2xf32>[vector<2x16xindex>], vector<2x16xf32>
  %p = arith.mulf %xs, %ws : vector<2x16xf32>
  %r = arith.addi %i, %j : vector<2x16xindex>
  mr.accumulate <add> %p, %out[%r] : memref<17xf32>[vector<2x16xindex>], vector<2x16xf32>
  return
}

// Row after row is right for any stride, and so needs no test.
// CHECK-LABEL: @symbolic_stride_in_any_order
// CHECK: vector.load
// CHECK: vector.store {{.*}} vector<8xi32>
// CHECK: vector.load
// CHECK: vector.store {{.*}} vector<8xi32>
func.func @symbolic_stride_in_any_order(%a: memref<?xi32>, %v: vector<8x2xi32>, %s: index) {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [1, %s] : vector<8x2xindex>
  mr.accumulate <add> %v, %a[%r] : memref<?xi32>[vector<8x2xindex>], vector<8x2xi32>
  return
}

// CHECK-LABEL: @symbolic_stride_in_lane_order
// CHECK: scf.if
// CHECK: arith.addf {{.*}} vector<2xf32>
// CHECK: vector.store
// CHECK: arith.addf {{.*}} vector<2xf32>
// CHECK: vector.store
// CHECK: else
// CHECK: arith.addf
// CHECK: memref.store
// CHECK: arith.addf
// CHECK: memref.store
// CHECK: arith.addf
// CHECK: memref.store
// CHECK: arith.addf
// CHECK: memref.store
func.func @symbolic_stride_in_lane_order(%a: memref<?xf32>, %v: vector<2x2xf32>, %s: index) {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [1, %s] : vector<2x2xindex>
  mr.accumulate <add> %v, %a[%r] : memref<?xf32>[vector<2x2xindex>], vector<2x2xf32>
  return
}

// CHECK-LABEL: @histogram
// CHECK: memref.load
// CHECK: memref.store
// CHECK: memref.load
// CHECK: memref.store
func.func @histogram(%bins: memref<?xi32>, %k: vector<2xindex>) {
  %one = arith.constant dense<1> : vector<2xi32>
  mr.accumulate <add> %one, %bins[%k] : memref<?xi32>[vector<2xindex>], vector<2xi32>
  return
}

// CHECK-LABEL: @untouched_without_an_active_lane
// CHECK: %[[ANY:.*]] = arith.ori
// CHECK: scf.if %[[ANY]]
// CHECK-NEXT: memref.load
// CHECK: arith.constant dense<-2147483648>
// CHECK: scf.if %[[ANY]]
// CHECK-NEXT: memref.store
func.func @untouched_without_an_active_lane(
    %a: memref<i32>, %v: vector<2xi32>, %m: vector<2xi1>) {
  mr.accumulate <maxsi> %v, %a[] mask %m : memref<i32>[], vector<2xi32>
  return
}

// CHECK-LABEL: @atomic_once_for_each_element
// CHECK: memref.atomic_rmw addi
// CHECK-NOT: atomic_rmw
// CHECK: return
func.func @atomic_once_for_each_element(%a: memref<?xi32>, %v: vector<16xi32>, %i: index) {
  mr.accumulate atomic <add> %v, %a[%i] : memref<?xi32>[index], vector<16xi32>
  return
}

// The end that the next tile loads is stored first.
// CHECK-LABEL: @sheared_in_any_order
// CHECK: memref.store {{.*}}[%c8]
// CHECK: vector.store {{.*}}[%c0]
func.func @sheared_in_any_order(%out: memref<9xi32>, %v: vector<2x8xi32>) {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [1, 1] : vector<2x8xindex>
  mr.accumulate <add> %v, %out[%r] : memref<9xi32>[vector<2x8xindex>], vector<2x8xi32>
  return
}
