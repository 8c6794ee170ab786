// RUN: ir-opt %s --mr-flatten-ramps | FileCheck %s --implicit-check-not=xindex \
// RUN:   --implicit-check-not=xi64 --implicit-check-not=gather

// CHECK-LABEL: @edge
// CHECK: %[[MASK:.*]] = arith.cmpi sgt, {{.*}} : vector<8xi32>
// CHECK-NEXT: arith.constant dense<0.0
// CHECK-NEXT: vector.maskedload %arg0[%arg1], %[[MASK]]
func.func @edge(%a: memref<?xf32>, %i: index, %left: index) -> vector<8xf32> {
  %step = vector.step : vector<8xindex>
  %bound = vector.broadcast %left : index to vector<8xindex>
  %m = arith.cmpi slt, %step, %bound : vector<8xindex>
  %r = mr.ramp %i [1] : vector<8xindex>
  %v = mr.load %a[%r] mask %m : memref<?xf32>[vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}

// The ramp may wrap, so the true lanes need not start at the first.
// CHECK-LABEL: @run_time_base
// CHECK: arith.addi {{.*}} : vector<32xi8>
// CHECK: arith.cmpi slt, {{.*}} : vector<32xi8>
// CHECK: vector.maskedstore
func.func @run_time_base(%a: memref<?xi8>, %v: vector<32xi8>, %i: index, %n: index) {
  %r = mr.ramp %i [1] : vector<32xindex>
  %bound = vector.broadcast %n : index to vector<32xindex>
  %m = arith.cmpi ult, %r, %bound : vector<32xindex>
  mr.store %v, %a[%r] mask %m : memref<?xi8>[vector<32xindex>], vector<32xi8>
  return
}

// CHECK-LABEL: @uniform_over_each_row
// CHECK-NOT: masked
// CHECK: scf.if
// CHECK-NEXT: vector.store
// CHECK: scf.if
// CHECK-NEXT: vector.store
// CHECK-NOT: masked
func.func @uniform_over_each_row(%a: memref<?xf32>, %v: vector<2x8xf32>, %rows: index) {
  %c0 = arith.constant 0 : index
  %y = mr.ramp %c0 [1, 0] : vector<2x1xindex>
  %bound = vector.broadcast %rows : index to vector<2x1xindex>
  %inside = arith.cmpi slt, %y, %bound : vector<2x1xindex>
  %m = vector.broadcast %inside : vector<2x1xi1> to vector<2x8xi1>
  %r = mr.ramp %c0 [100, 1] : vector<2x8xindex>
  mr.store %v, %a[%r] mask %m : memref<?xf32>[vector<2x8xindex>], vector<2x8xf32>
  return
}

// CHECK-LABEL: @strided_edge
// CHECK-COUNT-2: vector.maskedload
// CHECK: vector.shuffle {{.*}} [0, 2, 4, 6, 8, 10, 12, 14]
func.func @strided_edge(%a: memref<?xf32>, %i: index, %left: index) -> vector<8xf32> {
  %m = vector.create_mask %left : vector<8xi1>
  %r = mr.ramp %i [2] : vector<8xindex>
  %v = mr.load %a[%r] mask %m : memref<?xf32>[vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}

// CHECK-LABEL: @transposed_edge
// CHECK-COUNT-4: vector.maskedload {{.*}} vector<4xf64>
func.func @transposed_edge(%a: memref<?xf64>, %h: index, %w: index) -> vector<4xf64> {
  %c0 = arith.constant 0 : index
  %m = vector.create_mask %h, %w : vector<4x4xi1>
  %r = mr.ramp %c0 [1, 100] : vector<4x4xindex>
  %v = mr.load %a[%r] mask %m : memref<?xf64>[vector<4x4xindex>], vector<4x4xf64>
  %row = vector.extract %v[0] : vector<4xf64> from vector<4x4xf64>
  return %row : vector<4xf64>
}

// CHECK-LABEL: @ramp_as_a_value
// CHECK: arith.index_cast %arg0 : index to i16
// CHECK: arith.addi {{.*}} : vector<16xi16>
func.func @ramp_as_a_value(%i: index) -> vector<16xi16> {
  %r = mr.ramp %i [3] : vector<16xindex>
  %v = arith.index_cast %r : vector<16xindex> to vector<16xi16>
  return %v : vector<16xi16>
}

// CHECK-LABEL: @arithmetic_on_a_ramp
// CHECK: arith.cmpi slt, {{.*}} : vector<8xi32>
func.func @arithmetic_on_a_ramp(%i: index, %n: index) -> vector<8xi1> {
  %r = mr.ramp %i [1] : vector<8xindex>
  %three = arith.constant dense<3> : vector<8xindex>
  %shifted = arith.subi %r, %three : vector<8xindex>
  %bound = vector.broadcast %n : index to vector<8xindex>
  %m = arith.cmpi slt, %shifted, %bound : vector<8xindex>
  return %m : vector<8xi1>
}

// Scalar terms that a varying one guards may be poison, so they stay after it.
// CHECK-LABEL: @scalar_terms_after_a_varying_one
// CHECK: %[[A:.*]] = vector.broadcast %arg2 : i1 to vector<8xi1>
// CHECK: %[[FIRST:.*]] = arith.select %arg1, %[[A]]
// CHECK: %[[B:.*]] = vector.broadcast %arg3 : i1 to vector<8xi1>
// CHECK: %[[MASK:.*]] = arith.select %[[FIRST]], %[[B]]
// CHECK: vector.maskedload %arg0[%{{.*}}], %[[MASK]]
func.func @scalar_terms_after_a_varying_one(%x: memref<?xf32>, %lanes: vector<8xi1>, %a: i1, %b: i1, %i: index) -> vector<8xf32> {
  %both = arith.andi %a, %b : i1
  %guard = vector.broadcast %both : i1 to vector<8xi1>
  %none = arith.constant dense<false> : vector<8xi1>
  %m = arith.select %lanes, %guard, %none : vector<8xi1>, vector<8xi1>
  %r = mr.ramp %i [1] : vector<8xindex>
  %v = mr.load %x[%r] mask %m : memref<?xf32>[vector<8xindex>], vector<8xf32>
  return %v : vector<8xf32>
}
