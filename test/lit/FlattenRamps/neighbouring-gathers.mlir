// RUN: ir-opt %s --mr-flatten-ramps | FileCheck %s --implicit-check-not=.load \
// RUN:   --implicit-check-not=vector.gather --implicit-check-not=maskedload

// The wide loads come after the check that guards their second elements.
// CHECK-LABEL: @pair
// CHECK: mr.check
// CHECK-COUNT-4: vector.load {{.*}} vector<2xf32>
func.func @pair(%a: memref<?xf32>, %k: vector<4xindex>, %fits: i1) -> vector<4xf32> {
  %one = arith.constant dense<1> : vector<4xindex>
  %low = mr.load %a[%k] : memref<?xf32>[vector<4xindex>], vector<4xf32>
  %negated = arith.negf %low : vector<4xf32>
  mr.check %fits, "out of bounds"()
  %next = arith.addi %k, %one : vector<4xindex>
  %high = mr.load %a[%next] : memref<?xf32>[vector<4xindex>], vector<4xf32>
  %slope = arith.addf %high, %negated : vector<4xf32>
  return %slope : vector<4xf32>
}

// CHECK-LABEL: @the_check_needs_the_first
// CHECK: vector.gather
// CHECK: mr.check
// CHECK: vector.gather
func.func @the_check_needs_the_first(%a: memref<?xi1>, %k: vector<4xindex>) -> vector<4xi1> {
  %one = arith.constant dense<1> : vector<4xindex>
  %hasNext = mr.load %a[%k] : memref<?xi1>[vector<4xindex>], vector<4xi1>
  %fits = vector.reduction <and>, %hasNext : vector<4xi1> into i1
  mr.check %fits, "out of bounds"()
  %next = arith.addi %k, %one : vector<4xindex>
  %high = mr.load %a[%next] : memref<?xi1>[vector<4xindex>], vector<4xi1>
  return %high : vector<4xi1>
}

// CHECK-LABEL: @a_store_between
// CHECK: vector.gather
// CHECK: memref.store
// CHECK: vector.gather
func.func @a_store_between(%a: memref<?xf32>, %k: vector<4xindex>, %i: index, %x: f32) -> vector<4xf32> {
  %one = arith.constant dense<1> : vector<4xindex>
  %low = mr.load %a[%k] : memref<?xf32>[vector<4xindex>], vector<4xf32>
  memref.store %x, %a[%i] : memref<?xf32>
  %next = arith.addi %k, %one : vector<4xindex>
  %high = mr.load %a[%next] : memref<?xf32>[vector<4xindex>], vector<4xf32>
  %slope = arith.subf %high, %low : vector<4xf32>
  return %slope : vector<4xf32>
}
