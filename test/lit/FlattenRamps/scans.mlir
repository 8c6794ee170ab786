// RUN: ir-opt %s --mr-flatten-ramps | FileCheck %s

// Two shifts within 128 bits, and one step across. The start value comes in
// last, and the total waits for only one addition to it.
// CHECK-LABEL: @one_register
// CHECK-SAME: %[[START:[^ ]*]]: i32
// CHECK: vector.shuffle {{.*}} [0, 8, 9, 10, 4, 12, 13, 14]
// CHECK: vector.shuffle {{.*}} [0, 1, 8, 9, 4, 5, 12, 13]
// CHECK: vector.shuffle {{.*}} [0, 1, 2, 3, 11, 11, 11, 11]
// CHECK: %[[LAST:.*]] = vector.extract %{{.*}}[7]
// CHECK: arith.addi %[[START]], %[[LAST]] : i32
func.func @one_register(%v: vector<8xi32>, %start: i32) -> (vector<8xi32>, i32) {
  %sums, %total = mr.scan <add> %v, %start [0] : vector<8xi32>, i32
  return %sums, %total : vector<8xi32>, i32
}

// CHECK-LABEL: @floats_in_order
// CHECK-COUNT-4: arith.addf {{.*}} : f32
// CHECK-NOT: arith.addf
// CHECK: return
func.func @floats_in_order(%v: vector<4xf32>, %start: f32) -> vector<4xf32> {
  %sums, %total = mr.scan <add> %v, %start [0] : vector<4xf32>, f32
  return %sums : vector<4xf32>
}

// CHECK-LABEL: @down_columns
// CHECK-NOT: vector.shuffle
// CHECK-COUNT-2: arith.maxsi {{.*}} : vector<8xi32>
// CHECK-NOT: arith.maxsi
// CHECK: return
func.func @down_columns(%a: memref<?xi32>, %i: index, %start: vector<8xi32>) {
  %at = mr.ramp %i [100, 1] : vector<3x8xindex>
  %v = mr.load %a[%at] : memref<?xi32>[vector<3x8xindex>], vector<3x8xi32>
  %most, %total = mr.scan exclusive <maxsi> %v, %start [0] : vector<3x8xi32>, vector<8xi32>
  mr.store %most, %a[%at] : memref<?xi32>[vector<3x8xindex>], vector<3x8xi32>
  return
}
