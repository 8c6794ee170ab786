// The rows' operand is packed outside the blocks of the columns.
// RUN: ir-opt %s --mr-normalize --mr-transform-loops | FileCheck %s
// CHECK: memref.alloca({{.*}} : memref<?x?x3xf32>
// CHECK-COUNT-2: memref.load %arg0
// CHECK: scf.for
// CHECK: memref.alloca({{.*}} : memref<?x?x4xf32>
// CHECK: memref.load %arg1

// Several blocks along each loop, with whole and with partial last panels.
// RUN: ir-run %s --as-written --check -- rand:21x17 rand:19x21 rand:17x19
// RUN: ir-run %s --as-written --check -- rand:16x12 rand:16x16 rand:12x16
func.func @row_packs(%A: memref<?x?xf32> {llvm.noalias},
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
      } {mr.schedule = {block = 8}}
    } {mr.schedule = {block = 8, panel = 4}}
  } {mr.schedule = {blocked, block = 6, row_panel = 3}}
  return
}
