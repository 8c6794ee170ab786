// A vector packs these more tightly than memory does, so each lane is on its own.
// RUN: ir-opt %s --mr-flatten-ramps | FileCheck %s --implicit-check-not=memref. \
// RUN:   --implicit-check-not=scf.if

// CHECK-LABEL: @load
// CHECK-COUNT-2: memref.load %arg0
func.func @load(%a: memref<8xi4>) -> vector<2xi4> {
  %r = vector.step : vector<2xindex>
  %v = mr.load %a[%r] : memref<8xi4>[vector<2xindex>], vector<2xi4>
  return %v : vector<2xi4>
}

// CHECK-LABEL: @masked_store
// CHECK: scf.if
// CHECK: memref.store {{.*}}, %arg0[%arg3, %c0
// CHECK: scf.if
// CHECK: memref.store {{.*}}, %arg0[%arg3, %c1
func.func @masked_store(%a: memref<8x8xi4>, %v: vector<2xi4>, %m: vector<2xi1>, %row: index) {
  %r = vector.step : vector<2xindex>
  mr.store %v, %a[%row, %r] mask %m : memref<8x8xi4>[index, vector<2xindex>], vector<2xi4>
  return
}

// The lanes may collide, so each loads after the last has stored.
// CHECK-LABEL: @accumulate
// CHECK: memref.load
// CHECK: arith.muli
// CHECK: memref.store
// CHECK: memref.load
// CHECK: arith.muli
// CHECK: memref.store
func.func @accumulate(%a: memref<8xi4>, %v: vector<2xi4>, %at: vector<2xindex>) {
  mr.accumulate <mul> %v, %a[%at] : memref<8xi4>[vector<2xindex>], vector<2xi4>
  return
}
