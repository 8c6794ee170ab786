// RUN: ir-opt %s --mr-expand-math | FileCheck %s

func.func @rsqrt(%x: vector<8xf16>) -> vector<8xf16> {
  %y = math.rsqrt %x : vector<8xf16>
  return %y : vector<8xf16>
}
// CHECK: arith.extf
// CHECK: math.sqrt {{.*}} : vector<8xf32>
// CHECK: arith.divf
// CHECK: arith.truncf
