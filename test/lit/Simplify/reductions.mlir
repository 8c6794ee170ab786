// RUN: ir-opt %s --mr-simplify > %t && FileCheck %s < %t
// RUN: ir-opt %t --mr-simplify | diff - %t

// fuse-reductions and reduce-nothing
// CHECK-LABEL: @reductions_fuse
// CHECK-NEXT: mr.reduce <add> %arg0, %arg1 [0, 1]
// CHECK-NEXT: return
func.func @reductions_fuse(%v: vector<4x8xi32>, %s: i32) -> i32 {
  %zeros = arith.constant dense<0> : vector<4xi32>
  %0 = mr.reduce <add> %v, %zeros [1] : vector<4x8xi32> into vector<4xi32>
  %1 = mr.reduce <add> %0, %s [0] : vector<4xi32> into i32
  return %1 : i32
}

// CHECK-LABEL: @ordered_reductions_stay
// CHECK: mr.reduce <add> %arg0, %arg1 [0]
// CHECK: mr.reduce <add> %{{.*}}, %arg2 [0]
func.func @ordered_reductions_stay(%v: vector<4x8xf32>, %r: vector<8xf32>, %s: f32) -> f32 {
  %0 = mr.reduce <add> %v, %r [0] : vector<4x8xf32> into vector<8xf32>
  %1 = mr.reduce <add> %0, %s [0] : vector<8xf32> into f32
  return %1 : f32
}

// form-dot and add-into-dot
// CHECK-LABEL: @bytes
// CHECK: %[[A:.*]] = vector.broadcast %arg0 : vector<4xi8> to vector<8x4xi8>
// CHECK: %[[ACC:.*]] = vector.shape_cast %arg2
// CHECK: mr.dot unsigned %[[A]], %arg1, %[[ACC]] [1] : vector<8x4xi8> into vector<8x1xi32>
func.func @bytes(%a: vector<4xi8>, %b: vector<8x4xi8>, %acc: vector<8xi32>) -> vector<8xi32> {
  %0 = arith.extui %a : vector<4xi8> to vector<4xi32>
  %1 = vector.broadcast %0 : vector<4xi32> to vector<8x4xi32>
  %2 = arith.extsi %b : vector<8x4xi8> to vector<8x4xi32>
  %3 = arith.muli %1, %2 : vector<8x4xi32>
  %4 = mr.reduce <add> %3, %acc [1] : vector<8x4xi32> into vector<8xi32>
  return %4 : vector<8xi32>
}

// CHECK-LABEL: @mixed_widths
// CHECK: %[[A:.*]] = arith.extui %arg0 : vector<16xi8> to vector<16xi16>
// CHECK: %[[D:.*]] = mr.dot %[[A]], %arg1, %{{.*}} [0] : vector<16xi16> into vector<8xi32>
// CHECK: mr.reduce <add> %[[D]], %arg2 [0]
func.func @mixed_widths(%a: vector<16xi8>, %b: vector<16xi16>, %acc: i32) -> i32 {
  %0 = arith.extui %a : vector<16xi8> to vector<16xi32>
  %1 = arith.extsi %b : vector<16xi16> to vector<16xi32>
  %2 = arith.muli %0, %1 : vector<16xi32>
  %3 = mr.reduce <add> %2, %acc [0] : vector<16xi32> into i32
  return %3 : i32
}

// reduce-before-accumulate
// CHECK-LABEL: @groups_in_memory
// CHECK: mr.dot {{.*}} vector<4x8xi8> into vector<1x8xi32>
// CHECK: mr.accumulate <add> {{.*}} vector<8xi32>
func.func @groups_in_memory(%a: vector<8x4xi8>, %out: memref<?xi32>, %i: index) {
  %0 = arith.extsi %a : vector<8x4xi8> to vector<8x4xi32>
  %1 = arith.muli %0, %0 : vector<8x4xi32>
  %r = mr.ramp %i [1, 0] : vector<8x4xindex>
  mr.accumulate <add> %1, %out[%r] : memref<?xi32>[vector<8x4xindex>], vector<8x4xi32>
  return
}

// Upstream's folder would return %v.
// CHECK-LABEL: @no_dimension_keeps_its_accumulator
// CHECK-NEXT: %[[R:.*]] = vector.multi_reduction <add>, %arg0, %arg1 []
// CHECK-NEXT: return %[[R]]
func.func @no_dimension_keeps_its_accumulator(%v: vector<4xi32>, %acc: vector<4xi32>) -> vector<4xi32> {
  %0 = vector.multi_reduction <add>, %v, %acc [] : vector<4xi32> to vector<4xi32>
  return %0 : vector<4xi32>
}
