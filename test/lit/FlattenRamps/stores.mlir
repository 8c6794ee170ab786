// RUN: ir-opt %s --mr-flatten-ramps \
// RUN:   | FileCheck %s --check-prefixes=CHECK,MASKED --implicit-check-not=store
// RUN: ir-opt %s --mr-flatten-ramps=masked-stores=false \
// RUN:   | FileCheck %s --check-prefixes=CHECK,SCALAR --implicit-check-not=store

// CHECK-LABEL: @interleaving
// CHECK: vector.shuffle %arg1, %arg2 [0, 8, 1, 9, 4, 12, 5, 13]
// CHECK-COUNT-2: vector.store {{.*}} vector<8xf32>
func.func @interleaving(%a: memref<?xf32>, %even: vector<8xf32>, %odd: vector<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = mr.ramp %c0 [2] : vector<8xindex>
  %s = mr.ramp %c1 [2] : vector<8xindex>
  mr.store %even, %a[%r] : memref<?xf32>[vector<8xindex>], vector<8xf32>
  mr.store %odd, %a[%s] : memref<?xf32>[vector<8xindex>], vector<8xf32>
  return
}

// CHECK-LABEL: @three_planes
// CHECK: vector.store {{.*}} vector<24xi32>
func.func @three_planes(%a: memref<?xi32>, %planes: vector<3x8xi32>) {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [1, 3] : vector<3x8xindex>
  mr.store %planes, %a[%r] : memref<?xi32>[vector<3x8xindex>], vector<3x8xi32>
  return
}

// The gaps belong to someone else.
// CHECK-LABEL: @gaps
// MASKED: arith.constant dense<[true, false, true, false, true, false, true, false]>
// MASKED: vector.maskedstore
// SCALAR-COUNT-4: memref.store
func.func @gaps(%a: memref<?xf32>, %v: vector<4xf32>, %i: index) {
  %r = mr.ramp %i [2] : vector<4xindex>
  mr.store %v, %a[%r] : memref<?xf32>[vector<4xindex>], vector<4xf32>
  return
}

// CHECK-LABEL: @last_lane_wins
// CHECK: %[[LAST:.*]] = vector.extract %arg1[3]
// CHECK: memref.store %[[LAST]]
func.func @last_lane_wins(%a: memref<?xf32>, %v: vector<4xf32>, %i: index) {
  mr.store %v, %a[%i] : memref<?xf32>[index], vector<4xf32>
  return
}

// CHECK-LABEL: @scattered_in_order
// CHECK: %[[FIRST:.*]] = vector.extract %arg1[0]
// CHECK: memref.store %[[FIRST]]
// CHECK: %[[SECOND:.*]] = vector.extract %arg1[1]
// CHECK: memref.store %[[SECOND]]
func.func @scattered_in_order(%a: memref<?xf32>, %v: vector<2xf32>, %k: vector<2xindex>) {
  mr.store %v, %a[%k] : memref<?xf32>[vector<2xindex>], vector<2xf32>
  return
}

// CHECK-LABEL: @in_place_goes_row_by_row
// CHECK: vector.load
// CHECK-NOT: vector.load
// CHECK: vector.store
// CHECK: vector.load
// CHECK: vector.store
func.func @in_place_goes_row_by_row(%a: memref<?x?xf32>, %i: index, %j: index) {
  %y = mr.ramp %i [1, 0] : vector<2x8xindex>
  %x = mr.ramp %j [0, 1] : vector<2x8xindex>
  %v = mr.load %a[%y, %x]
      : memref<?x?xf32>[vector<2x8xindex>, vector<2x8xindex>], vector<2x8xf32>
  %w = arith.negf %v : vector<2x8xf32>
  mr.store %w, %a[%y, %x]
      : memref<?x?xf32>[vector<2x8xindex>, vector<2x8xindex>], vector<2x8xf32>
  return
}

// CHECK-LABEL: @loads_stay_ahead_of_an_overlapping_write
// CHECK-COUNT-2: vector.load
// CHECK-COUNT-2: vector.store
func.func @loads_stay_ahead_of_an_overlapping_write(
    %a: memref<?xf32>, %b: memref<?xf32>, %i: index) {
  %r = mr.ramp %i [1] : vector<16xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<16xindex>], vector<16xf32>
  mr.store %v, %b[%r] : memref<?xf32>[vector<16xindex>], vector<16xf32>
  return
}

func.func private @unknown()

// CHECK-LABEL: @loads_stay_ahead_of_a_call
// CHECK: vector.load
// CHECK: call @unknown
func.func @loads_stay_ahead_of_a_call(%a: memref<?xf32>, %i: index) -> vector<8xf32> {
  %r = mr.ramp %i [1] : vector<8xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<8xindex>], vector<8xf32>
  func.call @unknown() : () -> ()
  return %v : vector<8xf32>
}

// CHECK-LABEL: @large_tile_is_a_loop
// CHECK: scf.for {{.*}} = %c0{{.*}} to %c64
// CHECK-COUNT-8: vector.store {{.*}} vector<8xf32>
func.func @large_tile_is_a_loop(%a: memref<4096xf32>) {
  %r = vector.step : vector<4096xindex>
  %v = mr.load %a[%r] : memref<4096xf32>[vector<4096xindex>], vector<4096xf32>
  %w = math.sqrt %v : vector<4096xf32>
  mr.store %w, %a[%r] : memref<4096xf32>[vector<4096xindex>], vector<4096xf32>
  return
}
