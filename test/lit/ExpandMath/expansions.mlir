// RUN: ir-opt %s --mr-expand-math | FileCheck %s --check-prefixes=CHECK,NATIVE
// RUN: ir-opt %s --mr-expand-math='has-fma=false has-rounding=false' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PLAIN \
// RUN:       --implicit-check-not=math.fma --implicit-check-not=math.floor

// An exponential has neither a branch nor a division.
// CHECK-LABEL: func @exp
// CHECK-NOT:   {{math.exp|scf.if|arith.divf}}
// NATIVE:      math.fma {{.*}} : vector<8xf32>
// PLAIN:       arith.mulf {{.*}} fastmath<contract> : vector<8xf32>
// CHECK-NOT:   {{math.exp|scf.if|arith.divf}}
// CHECK:       return
func.func @exp(%x: vector<8xf32>) -> vector<8xf32> {
  %y = math.exp %x : vector<8xf32>
  return %y : vector<8xf32>
}

// The long reduction runs only if some lane is huge.
// CHECK-LABEL: func @sin
// CHECK:       %[[ANY:.*]] = vector.reduction <or>
// CHECK:       scf.if %[[ANY]]
// CHECK:         arith.mului_extended
// CHECK:       } else {
// CHECK-NEXT:    scf.yield
func.func @sin(%x: vector<4xf64>) -> vector<4xf64> {
  %y = math.sin %x : vector<4xf64>
  return %y : vector<4xf64>
}

// An expansion depends on its order of rounding, whatever the op allowed.
// CHECK-LABEL: func @flags
// CHECK-NOT:   fastmath<fast>
// CHECK:       return
func.func @flags(%x: f32) -> f32 {
  %y = math.log %x fastmath<fast> : f32
  return %y : f32
}

// CHECK-LABEL: func @narrow
// CHECK:       %[[WIDE:.*]] = arith.extf %arg0 : bf16 to f32
// CHECK:       %[[ROOT:.*]] = math.sqrt %[[WIDE]] : f32
// CHECK:       arith.truncf %[[ROOT]] : f32 to bf16
func.func @narrow(%x: bf16) -> bf16 {
  %y = math.sqrt %x : bf16
  return %y : bf16
}

// CHECK-LABEL: func @instructions
// NATIVE-NEXT: math.floor
// NATIVE-NEXT: math.fma
// CHECK:       math.sqrt
// CHECK-NEXT:  math.ctpop
func.func @instructions(%x: f32, %n: i32) -> (f32, i32) {
  %whole = math.floor %x : f32
  %fused = math.fma %whole, %x, %x : f32
  %root = math.sqrt %fused : f32
  %ones = math.ctpop %n : i32
  return %root, %ones : f32, i32
}

// CHECK-LABEL: func @remainder
// CHECK-NOT:   arith.remf
// CHECK:       scf.while
// CHECK-NOT:   arith.remf
func.func @remainder(%x: vector<2x4xf32>, %y: vector<2x4xf32>) -> vector<2x4xf32> {
  %r = arith.remf %x, %y : vector<2x4xf32>
  return %r : vector<2x4xf32>
}
