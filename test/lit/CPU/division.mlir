// RUN: ir-compile %s --target=x86-64-v3 --emit=asm | FileCheck %s --implicit-check-not='div{{[bwl]}}'
// RUN: ir-run %s --check -- rand:4099 rand:4099 zeros:6x4099

// Lanes are divided as floats. The shift spreads the divisors over all sizes.
// CHECK-DAG: vdivpd
// CHECK-DAG: vdivps
func.func @divide(%x: memref<?xi32> {llvm.noalias}, %y: memref<?xi32> {llvm.noalias},
                  %out: memref<6x?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %bits = arith.constant 31 : i32
  %odd = arith.constant -1640531535 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  affine.for %i = 0 to %n {
    %0 = affine.load %x[%i] : memref<?xi32>
    %1 = affine.load %y[%i] : memref<?xi32>
    %2 = arith.muli %0, %odd : i32
    %3 = arith.muli %1, %odd : i32
    %a = arith.ori %2, %two : i32
    %shift = arith.andi %0, %bits : i32
    %4 = arith.shrsi %3, %shift : i32
    %b = arith.ori %4, %two : i32
    %divsi = arith.divsi %a, %b : i32
    %remsi = arith.remsi %a, %b : i32
    %divui = arith.divui %a, %b : i32
    %remui = arith.remui %a, %b : i32
    %a16 = arith.trunci %a : i32 to i16
    %b16 = arith.trunci %b : i32 to i16
    %5 = arith.divsi %a16, %b16 : i16
    %6 = arith.divui %a16, %b16 : i16
    %divsi16 = arith.extsi %5 : i16 to i32
    %divui16 = arith.extui %6 : i16 to i32
    affine.store %divsi, %out[0, %i] : memref<6x?xi32>
    affine.store %remsi, %out[1, %i] : memref<6x?xi32>
    affine.store %divui, %out[2, %i] : memref<6x?xi32>
    affine.store %remui, %out[3, %i] : memref<6x?xi32>
    affine.store %divsi16, %out[4, %i] : memref<6x?xi32>
    affine.store %divui16, %out[5, %i] : memref<6x?xi32>
  } {mr.vectorize = 8}
  return
}
