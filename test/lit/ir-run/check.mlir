// A multiply-add that may be fused is compared within a bound.
// RUN: ir-run %s --entry=loose --check -- 0.1 10 -1.5 | FileCheck %s --check-prefix=LOOSE
// LOOSE: check: within 0.00024 of the interpreter
func.func @loose(%a: f32, %b: f32, %c: f32) -> f32 {
  %0 = arith.mulf %a, %b fastmath<contract> : f32
  %1 = arith.addf %0, %c fastmath<contract> : f32
  return %1 : f32
}

// Without the flag it rounds twice: fused, it would give 1.5e-08.
// RUN: ir-run %s --entry=exact --check -- 0.1 10 -1 | FileCheck %s --check-prefix=EXACT --match-full-lines
// EXACT: check: equal to the interpreter
// EXACT-NEXT: result0: f32 = 0
func.func @exact(%a: f32, %b: f32, %c: f32) -> f32 {
  %0 = arith.mulf %a, %b : f32
  %1 = arith.addf %0, %c : f32
  return %1 : f32
}

// Lanes change the order of this sum, and so its last bits.
// RUN: ir-run %s --entry=sum --check -- iota:50000
// RUN: rm -rf %t
// RUN: not ir-run %s --entry=sum --check --tolerance=0 --out-dir=%t -- iota:50000 2>&1 | FileCheck %s --check-prefix=DIFFERS
// RUN: not ls %t
// DIFFERS: result0 is {{.*}}, but the interpreter gives
// RUN: not ir-run %s --entry=sum --tolerance=0 -- iota:50000 2>&1 | FileCheck %s --check-prefix=UNCHECKED
// UNCHECKED: error: --tolerance needs --check
func.func @sum(%x: memref<50000xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %total = affine.for %i = 0 to 50000 iter_args(%sum = %zero) -> f32 {
    %0 = affine.load %x[%i] : memref<50000xf32>
    %1 = arith.addf %sum, %0 fastmath<reassoc> : f32
    affine.yield %1 : f32
  } {mr.vectorize = 16}
  return %total : f32
}
