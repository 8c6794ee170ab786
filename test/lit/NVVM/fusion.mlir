// ptxas 13.0 fuses mul.rn.f32x2 with an addition, which must not happen without `contract` on both.

// RUN: ir-compile %s --target=sm_100 | FileCheck %s --implicit-check-not='{{(mul|fma).*f32x2}}'
// RUN: sed '/arith.mulf/s/<none>/<contract>/' %s | ir-compile - --target=sm_120 \
// RUN:   | FileCheck %s --implicit-check-not='{{(mul|fma).*f32x2}}'
// CHECK: mul.rn.f32
// CHECK: add.rn.f32x2

// RUN: sed 's/<none>/<contract>/' %s | ir-compile - --target=sm_100 | FileCheck %s --check-prefix=FUSED
// FUSED: fma.rn.f32x2

func.func @f(%a: memref<256xf32> {llvm.noalias}, %b: memref<256xf32> {llvm.noalias},
             %c: memref<256xf32> {llvm.noalias}) {
  affine.parallel (%i) = (0) to (256) {
    %x = affine.load %a[%i] : memref<256xf32>
    %y = affine.load %b[%i] : memref<256xf32>
    %z = affine.load %c[%i] : memref<256xf32>
    %product = arith.mulf %x, %y fastmath<none> : f32
    %sum = arith.addf %product, %z fastmath<none> : f32
    affine.store %sum, %c[%i] : memref<256xf32>
  } {mr.vectorize = 4}
  return
}
