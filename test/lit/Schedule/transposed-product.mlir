// Both factors are stored transposed, so both are packed.
// RUN: ir-opt %s --mr-pipeline=target=x86-64-v4 -o /dev/null 2>&1 | FileCheck %s
// CHECK: is packed, in panels of 64
// CHECK: is packed, in panels of 6
// CHECK: {{:[0-9]+}}, in parallel, 6 lanes
// CHECK-NEXT: in parallel, 64 lanes: bound by issue slots

// The tile's 24 lines of the result are fetched ahead of its reduction.
// RUN: ir-compile %s --target=znver4 --emit=llvm | FileCheck %s --check-prefix=AHEAD
// AHEAD-COUNT-24: call void @llvm.prefetch
// AHEAD: phi <16 x float>

// RUN: ir-run %s --check -- rand:21x47 rand:75x21 rand:47x75
// RUN: ir-run %s --check -- rand:5x48 rand:64x5 rand:48x64
// RUN: ir-run %s --check -- rand:5x3 rand:7x5 rand:3x7
func.func @transposed_product(%A: memref<?x?xf32> {llvm.noalias},
                              %B: memref<?x?xf32> {llvm.noalias},
                              %C: memref<?x?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %C, %c0 : memref<?x?xf32>
  %n = memref.dim %C, %c1 : memref<?x?xf32>
  %depth = memref.dim %A, %c0 : memref<?x?xf32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %depth {
        %a = affine.load %A[%k, %i] : memref<?x?xf32>
        %b = affine.load %B[%j, %k] : memref<?x?xf32>
        %c = affine.load %C[%i, %j] : memref<?x?xf32>
        %product = arith.mulf %a, %b fastmath<reassoc,contract> : f32
        %sum = arith.addf %c, %product fastmath<reassoc,contract> : f32
        affine.store %sum, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
