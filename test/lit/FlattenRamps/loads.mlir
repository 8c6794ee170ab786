// RUN: ir-opt %s --mr-flatten-ramps | FileCheck %s --implicit-check-not=.load \
// RUN:   --implicit-check-not=gather --implicit-check-not=maskedload

// CHECK-LABEL: @dense
// CHECK: vector.load %arg0[%arg1] {{.*}} vector<8xf32>
// CHECK: %[[NEXT:.*]] = arith.addi %arg1, %c8
// CHECK: vector.load %arg0[%[[NEXT]]] {{.*}} vector<4xf32>
func.func @dense(%a: memref<?xf32>, %i: index) -> vector<12xf32> {
  %r = mr.ramp %i [1] : vector<12xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<12xindex>], vector<12xf32>
  return %v : vector<12xf32>
}

// CHECK-LABEL: @stride_zero
// CHECK: %[[X:.*]] = memref.load %arg0[%arg1]
// CHECK: vector.broadcast %[[X]] : f32 to vector<8xf32>
func.func @stride_zero(%a: memref<?xf32>, %i: index) -> vector<8xf32> {
  %v = mr.load %a[%i] : memref<?xf32>[index], vector<8xf32>
  return %v : vector<8xf32>
}

// CHECK-LABEL: @reversed
// CHECK: %[[LOW:.*]] = arith.addi %arg1, %c-7
// CHECK: vector.load %arg0[%[[LOW]]]
// CHECK: vector.shuffle {{.*}} [7, 6, 5, 4, 3, 2, 1, 0]
func.func @reversed(%a: memref<?xf32>, %i: index) -> vector<8xf32> {
  %r = mr.ramp %i [-1] : vector<8xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}

// The second load starts at 7, so that it ends with the last element read.
// CHECK-LABEL: @every_second
// CHECK: vector.load %arg0[%c0] {{.*}} vector<8xf32>
// CHECK: vector.load %arg0[%c7] {{.*}} vector<8xf32>
// CHECK: vector.shuffle {{.*}} [0, 2, 4, 6, 9, 11, 13, 15]
func.func @every_second(%a: memref<15xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [2] : vector<8xindex>
  %v = mr.load %a[%r] : memref<15xf32>[vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}

// CHECK-LABEL: @repeated_lanes
// CHECK: vector.load {{.*}} vector<4xf32>
// CHECK: vector.shuffle {{.*}} [0, 0, 1, 1, 2, 2, 3, 3]
func.func @repeated_lanes(%a: memref<?xf32>, %i: index) -> vector<8xf32> {
  %r = mr.ramp %i [1, 0] : vector<4x2xindex>
  %s = vector.shape_cast %r : vector<4x2xindex> to vector<8xindex>
  %v = mr.load %a[%s] : memref<?xf32>[vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}

// CHECK-LABEL: @neighbours_share
// CHECK: %[[ALL:.*]] = vector.load {{.*}} vector<24xi32>
// CHECK-DAG: vector.shuffle %[[ALL]], %[[ALL]] [0, 3, 6, 9, 12, 15, 18, 21]
// CHECK-DAG: vector.shuffle %[[ALL]], %[[ALL]] [1, 4, 7, 10, 13, 16, 19, 22]
// CHECK-DAG: vector.shuffle %[[ALL]], %[[ALL]] [2, 5, 8, 11, 14, 17, 20, 23]
func.func @neighbours_share(%a: memref<?x3xi32>, %i: index)
    -> (vector<8xi32>, vector<8xi32>, vector<8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = mr.ramp %i [1] : vector<8xindex>
  %r = mr.load %a[%x, %c0] : memref<?x3xi32>[vector<8xindex>, index], vector<8xi32>
  %g = mr.load %a[%x, %c1] : memref<?x3xi32>[vector<8xindex>, index], vector<8xi32>
  %b = mr.load %a[%x, %c2] : memref<?x3xi32>[vector<8xindex>, index], vector<8xi32>
  return %r, %g, %b : vector<8xi32>, vector<8xi32>, vector<8xi32>
}

// CHECK-LABEL: @large_stride
// CHECK-COUNT-4: memref.load
// CHECK: vector.from_elements
func.func @large_stride(%a: memref<?xf64>, %i: index) -> vector<4xf64> {
  %r = mr.ramp %i [100] : vector<4xindex>
  %v = mr.load %a[%r] : memref<?xf64>[vector<4xindex>], vector<4xf64>
  return %v : vector<4xf64>
}

// CHECK-LABEL: @table
// CHECK: vector.gather %arg0
func.func @table(%a: memref<?xf64>, %k: vector<4xindex>) -> vector<4xf64> {
  %v = mr.load %a[%k] : memref<?xf64>[vector<4xindex>], vector<4xf64>
  return %v : vector<4xf64>
}

// Data chooses the rows, and each row is still dense.
// CHECK-LABEL: @rows_from_a_table
// CHECK-COUNT-2: vector.load {{.*}} vector<8xf32>
func.func @rows_from_a_table(%a: memref<?xf32>, %k: vector<2x1xindex>)
    -> vector<2x8xf32> {
  %c0 = arith.constant 0 : index
  %rows = vector.broadcast %k : vector<2x1xindex> to vector<2x8xindex>
  %columns = mr.ramp %c0 [0, 1] : vector<2x8xindex>
  %r = arith.addi %rows, %columns : vector<2x8xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<2x8xindex>], vector<2x8xf32>
  return %v : vector<2x8xf32>
}

// A narrow load is as wide as the op that it feeds.
// CHECK-LABEL: @widening
// CHECK: vector.load {{.*}} vector<8xi8>
// CHECK: arith.extui {{.*}} vector<8xi8> to vector<8xi32>
// CHECK: vector.load {{.*}} vector<8xi8>
func.func @widening(%a: memref<?xi8>, %i: index) -> vector<16xi32> {
  %r = mr.ramp %i [1] : vector<16xindex>
  %v = mr.load %a[%r] : memref<?xi8>[vector<16xindex>], vector<16xi8>
  %w = arith.extui %v : vector<16xi8> to vector<16xi32>
  return %w : vector<16xi32>
}

// CHECK-LABEL: @booleans_are_bytes
// CHECK: unrealized_conversion_cast %arg0 : memref<?xi1> to memref<?xi8>
// CHECK: vector.load {{.*}} vector<8xi8>
// CHECK: arith.trunci {{.*}} to vector<8xi1>
func.func @booleans_are_bytes(%a: memref<?xi1>, %i: index) -> vector<8xi1> {
  %r = mr.ramp %i [1] : vector<8xindex>
  %v = mr.load %a[%r] : memref<?xi1>[vector<8xindex>], vector<8xi1>
  return %v : vector<8xi1>
}

// CHECK-LABEL: @column_major_in_a_memory_space
// CHECK: memref.reinterpret_cast %arg0 {{.*}} to memref<64xf32, strided<[1], offset: ?>, 3>
// CHECK: vector.load {{.*}} vector<8xf32>
func.func @column_major_in_a_memory_space(
    %a: memref<8x8xf32, strided<[1, 8]>, 3>, %j: index) -> vector<8xf32> {
  %r = vector.step : vector<8xindex>
  %v = mr.load %a[%r, %j]
      : memref<8x8xf32, strided<[1, 8]>, 3>[vector<8xindex>, index], vector<8xf32>
  return %v : vector<8xf32>
}
