// RUN: ir-compile %s --target=x86-64-v3 | %first-loop -v with=vmax \
// RUN:   | FileCheck %s --implicit-check-not=blend
// RUN: ir-run %s --check -- zeros:4x64 zeros:4x64

// Every pair of zeros, infinities, NaNs and numbers, of both signs.
// CHECK-DAG: vmaxps
// CHECK-DAG: vminps
// CHECK-DAG: vmaxpd
// CHECK-DAG: vminpd
memref.global "private" constant @odd : memref<8xf32> =
  dense<[0.0, -0.0, 0x7F800000, 0xFF800000, 0x7FC00000, 0xFFC00001, 1.5, -2.0]>

func.func @extrema(%narrow: memref<4x64xf32> {llvm.noalias}, %wide: memref<4x64xf64> {llvm.noalias}) {
  %odd = memref.get_global @odd : memref<8xf32>
  affine.for %i = 0 to 64 {
    %a = affine.load %odd[%i floordiv 8] : memref<8xf32>
    %b = affine.load %odd[%i mod 8] : memref<8xf32>
    %c = arith.extf %a : f32 to f64
    %d = arith.extf %b : f32 to f64
    affine.store %a, %narrow[0, %i] : memref<4x64xf32>
    affine.store %b, %narrow[1, %i] : memref<4x64xf32>
    affine.store %c, %wide[0, %i] : memref<4x64xf64>
    affine.store %d, %wide[1, %i] : memref<4x64xf64>
  }
  affine.for %i = 0 to 64 {
    %a = affine.load %narrow[0, %i] : memref<4x64xf32>
    %b = affine.load %narrow[1, %i] : memref<4x64xf32>
    %c = affine.load %wide[0, %i] : memref<4x64xf64>
    %d = affine.load %wide[1, %i] : memref<4x64xf64>
    %0 = arith.maximumf %a, %b : f32
    %1 = arith.minimumf %a, %b : f32
    %2 = arith.maximumf %c, %d : f64
    %3 = arith.minimumf %c, %d : f64
    affine.store %0, %narrow[2, %i] : memref<4x64xf32>
    affine.store %1, %narrow[3, %i] : memref<4x64xf32>
    affine.store %2, %wide[2, %i] : memref<4x64xf64>
    affine.store %3, %wide[3, %i] : memref<4x64xf64>
  } {mr.vectorize = 8}
  return
}
