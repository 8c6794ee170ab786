// RUN: ir-opt %s --mr-simplify > %t && FileCheck %s < %t
// A second run changes nothing.
// RUN: ir-opt %t --mr-simplify | diff - %t

// fold-subscripts
// CHECK-LABEL: @arithmetic_becomes_a_ramp
// CHECK: %[[R:.*]] = mr.ramp %{{.*}} [3] : vector<8xindex>
// CHECK: mr.load %arg0[%arg1, %[[R]]]
func.func @arithmetic_becomes_a_ramp(%a: memref<?x?xf32>, %i: index) -> vector<8xf32> {
  %three = arith.constant dense<3> : vector<8xindex>
  %lanes = mr.ramp %i [1] : vector<8xindex>
  %row = vector.broadcast %i : index to vector<8xindex>
  %0 = arith.muli %lanes, %three : vector<8xindex>
  %1 = arith.addi %0, %row : vector<8xindex>
  %v = mr.load %a[%row, %1] : memref<?x?xf32>[vector<8xindex>, vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}

// CHECK-LABEL: @dimensions_merge_and_drop
// CHECK: mr.ramp %arg1 [1] : vector<12xindex>
func.func @dimensions_merge_and_drop(%a: memref<?xf32>, %i: index) -> vector<3x1x4xf32> {
  %r = mr.ramp %i [4, 77, 1] : vector<3x1x4xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<3x1x4xindex>], vector<3x1x4xf32>
  return %v : vector<3x1x4xf32>
}

// CHECK-LABEL: @division_splits_a_dimension
// CHECK: %[[R:.*]] = mr.ramp %arg1 [0, 1] : vector<4x2xindex>
// CHECK: mr.accumulate <add> %{{.*}}[%[[R]]]
func.func @division_splits_a_dimension(%a: memref<?xi32>, %i: index, %v: vector<8xi32>) {
  %c4 = arith.constant 4 : index
  %four = arith.constant dense<4> : vector<8xindex>
  %base = arith.muli %i, %c4 : index
  %r = mr.ramp %base [1] : vector<8xindex>
  %q = arith.floordivsi %r, %four : vector<8xindex>
  mr.accumulate <add> %v, %a[%q] : memref<?xi32>[vector<8xindex>], vector<8xi32>
  return
}

// CHECK-LABEL: @shapes_refine
// CHECK: mr.ramp %{{.*}} [%{{.*}}, %{{.*}}, 1] : vector<4x2x2xindex>
func.func @shapes_refine(%a: memref<?xi32>, %s: index) -> vector<16xi32> {
  %c0 = arith.constant 0 : index
  %0 = mr.ramp %c0 [8, 1] : vector<4x4xindex>
  %1 = mr.ramp %c0 [%s, 0] : vector<8x2xindex>
  %2 = vector.shape_cast %0 : vector<4x4xindex> to vector<16xindex>
  %3 = vector.shape_cast %1 : vector<8x2xindex> to vector<16xindex>
  %4 = arith.addi %2, %3 : vector<16xindex>
  %v = mr.load %a[%4] : memref<?xi32>[vector<16xindex>], vector<16xi32>
  return %v : vector<16xi32>
}

// An 8-bit ramp may wrap, and a truncating division may see negative lanes.
// CHECK-LABEL: @no_ramps
// CHECK: arith.index_castui
// CHECK: arith.divsi
func.func @no_ramps(%a: memref<?x?xi32>, %i: index) -> vector<8xi32> {
  %two = arith.constant dense<2> : vector<8xindex>
  %r = mr.ramp %i [2] : vector<8xindex>
  %0 = arith.index_cast %r : vector<8xindex> to vector<8xi8>
  %1 = arith.index_castui %0 : vector<8xi8> to vector<8xindex>
  %2 = arith.divsi %r, %two : vector<8xindex>
  %v = mr.load %a[%1, %2] : memref<?x?xi32>[vector<8xindex>, vector<8xindex>], vector<8xi32>
  return %v : vector<8xi32>
}

// fold-some-subscripts
// CHECK-LABEL: @gather_in_one_row
// CHECK: mr.load %arg0[%arg1, %arg2]
func.func @gather_in_one_row(%a: memref<?x?xf32>, %i: index, %keys: vector<8xindex>) -> vector<8xf32> {
  %row = vector.broadcast %i : index to vector<8xindex>
  %v = mr.load %a[%row, %keys] : memref<?x?xf32>[vector<8xindex>, vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}

// drop-repeated-lanes
// CHECK-LABEL: @repeated_lanes
// CHECK: %[[V:.*]] = mr.load {{.*}} vector<8xf32>
// CHECK: vector.broadcast %[[V]] : vector<8xf32> to vector<4x8xf32>
func.func @repeated_lanes(%a: memref<?xf32>, %i: index) -> vector<4x8xf32> {
  %r = mr.ramp %i [0, 1] : vector<4x8xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<4x8xindex>], vector<4x8xf32>
  return %v : vector<4x8xf32>
}

// rotate-stride-one
// CHECK-LABEL: @four_deep_rotates_once
// CHECK: mr.ramp %arg1 [100, 10, 1000, 1] : vector<4x5x2x3xindex>
// CHECK: vector.transpose %{{.*}}, [2, 3, 0, 1]
// CHECK-NOT: vector.transpose
func.func @four_deep_rotates_once(%a: memref<?xf32>, %i: index) -> vector<2x3x4x5xf32> {
  %r = mr.ramp %i [1000, 1, 100, 10] : vector<2x3x4x5xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<2x3x4x5xindex>], vector<2x3x4x5xf32>
  return %v : vector<2x3x4x5xf32>
}

// CHECK-LABEL: @colliding_store_keeps_its_order
// CHECK-NOT: vector.transpose
// CHECK: mr.store {{.*}} vector<4x4xf32>
func.func @colliding_store_keeps_its_order(%a: memref<?xf32>, %i: index, %v: vector<4x4xf32>) {
  %r = mr.ramp %i [1, 2] : vector<4x4xindex>
  mr.store %v, %a[%r] : memref<?xf32>[vector<4x4xindex>], vector<4x4xf32>
  return
}

// With sink-transpose and compose-transposes.
// CHECK-LABEL: @rotations_cancel
// CHECK-NOT: vector.transpose
// CHECK: arith.negf %{{.*}} : vector<4x8xf32>
// CHECK-NOT: vector.transpose
// CHECK: return
func.func @rotations_cancel(%a: memref<?xf32>, %b: memref<?xf32>, %i: index) {
  %r = mr.ramp %i [1, 16] : vector<8x4xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<8x4xindex>], vector<8x4xf32>
  %w = arith.negf %v : vector<8x4xf32>
  mr.store %w, %b[%r] : memref<?xf32>[vector<8x4xindex>], vector<8x4xf32>
  return
}

// split-on-residue
// CHECK-LABEL: @unknown_residue
// CHECK: scf.if
// CHECK:   mr.load {{.*}} vector<4xf32>
// CHECK:   vector.broadcast
// CHECK: } else {
// CHECK:   mr.ramp %{{.*}} [1, 1] : vector<4x2xindex>
func.func @unknown_residue(%a: memref<?xf32>, %i: index) -> vector<8xf32> {
  %two = arith.constant dense<2> : vector<8xindex>
  %r = mr.ramp %i [1] : vector<8xindex>
  %q = arith.floordivsi %r, %two : vector<8xindex>
  %v = mr.load %a[%q] : memref<?xf32>[vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}

// Outside a subscript, overflow is defined, so (4 * i) / 4 is not i.
// CHECK-LABEL: @data_is_not_folded
// CHECK: arith.floordivsi
func.func @data_is_not_folded(%i: index) -> vector<8xindex> {
  %four = arith.constant dense<4> : vector<8xindex>
  %r = mr.ramp %i [1] : vector<8xindex>
  %0 = arith.muli %r, %four : vector<8xindex>
  %1 = arith.floordivsi %0, %four : vector<8xindex>
  return %1 : vector<8xindex>
}

// CHECK-LABEL: @one_lane_and_no_subscript
// CHECK-NEXT: mr.accumulate <add> %arg1, %arg0[] : memref<i32>[], vector<1xi32>
func.func @one_lane_and_no_subscript(%a: memref<i32>, %v: vector<1xi32>) {
  mr.accumulate <add> %v, %a[] : memref<i32>[], vector<1xi32>
  return
}
