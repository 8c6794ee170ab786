// RUN: ir-opt %s --mr-flatten-ramps | FileCheck %s --check-prefixes=CHECK,EXPAND
// RUN: ir-opt %s --mr-flatten-ramps=dots=u8s8x4 | FileCheck %s --check-prefixes=CHECK,BYTES
// RUN: ir-opt %s --mr-flatten-ramps=dots=s16s16x2 | FileCheck %s --check-prefixes=CHECK,WORDS

// Each product goes straight on to its accumulator, one k after another.
// CHECK-LABEL: @register_tile
// CHECK: scf.for {{.*}} iter_args(%[[C0:[^ ]*]] = {{[^,]*}}, %[[C1:[^ ]*]] = {{.*}} -> (vector<8xf32>, vector<8xf32>)
// CHECK-NOT: shuffle
// CHECK: %[[S0:.*]] = arith.addf %[[C0]], {{.*}} fastmath<reassoc,contract>
// CHECK: %[[S1:.*]] = arith.addf %[[C1]],
// CHECK: %[[T0:.*]] = arith.addf %[[S0]],
// CHECK: %[[T1:.*]] = arith.addf %[[S1]],
// CHECK: scf.yield %[[T0]], %[[T1]]
func.func @register_tile(%a: memref<?xf32>, %b: memref<?xf32>, %c: vector<2x8xf32>, %n: index)
    -> vector<2x8xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %sum = scf.for %k = %c0 to %n step %c2 iter_args(%acc = %c) -> vector<2x8xf32> {
    %i = mr.ramp %k [100, 1, 0] : vector<2x2x8xindex>
    %j = mr.ramp %k [0, 100, 1] : vector<2x2x8xindex>
    %x = mr.load %a[%i] : memref<?xf32>[vector<2x2x8xindex>], vector<2x2x8xf32>
    %y = mr.load %b[%j] : memref<?xf32>[vector<2x2x8xindex>], vector<2x2x8xf32>
    %p = arith.mulf %x, %y fastmath<reassoc,contract> : vector<2x2x8xf32>
    %next = mr.reduce <add> %p, %acc [1] fastmath<reassoc,contract,nnan>
        : vector<2x2x8xf32> into vector<2x8xf32>
    scf.yield %next : vector<2x8xf32>
  }
  return %sum : vector<2x8xf32>
}

// CHECK-LABEL: @to_a_scalar
// CHECK: arith.maxsi {{.*}} vector<8xi32>
// CHECK: vector.reduction <maxsi>, {{.*}} vector<8xi32>
// CHECK: arith.maxsi %arg1, {{.*}} : i32
func.func @to_a_scalar(%v: vector<16xi32>, %start: i32) -> i32 {
  %max = mr.reduce <maxsi> %v, %start [0] : vector<16xi32> into i32
  return %max : i32
}

// Rows are summed in order, so they are transposed and added as columns.
// CHECK-LABEL: @rows_in_order
// CHECK-NOT: memref.load
// CHECK: %[[A:.*]] = arith.addf %arg1, {{.*}} : vector<8xf32>
// CHECK: %[[B:.*]] = arith.addf %[[A]],
// CHECK: %[[C:.*]] = arith.addf %[[B]],
// CHECK: %[[D:.*]] = arith.addf %[[C]],
// CHECK: return %[[D]]
func.func @rows_in_order(%a: memref<?xf32>, %start: vector<8xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %r = mr.ramp %c0 [100, 1] : vector<8x4xindex>
  %v = mr.load %a[%r] : memref<?xf32>[vector<8x4xindex>], vector<8x4xf32>
  %sum = mr.reduce <add> %v, %start [1] : vector<8x4xf32> into vector<8xf32>
  return %sum : vector<8xf32>
}

// CHECK-LABEL: @dot
// EXPAND-NOT: mr.dot
// EXPAND: arith.muli {{.*}} vector<8xi32>
// BYTES-COUNT-2: mr.dot unsigned {{.*}} [0] : vector<32xi8> into vector<8xi32>
// WORDS-COUNT-4: mr.dot %{{.*}} [0] : vector<16xi16> into vector<8xi32>
// CHECK-NOT: mr.dot
func.func @dot(%a: vector<4x16xi8>, %b: vector<4x16xi8>, %c: vector<1x16xi32>)
    -> vector<1x16xi32> {
  %d = mr.dot %a, unsigned %b, %c [0] : vector<4x16xi8> into vector<1x16xi32>
  return %d : vector<1x16xi32>
}
