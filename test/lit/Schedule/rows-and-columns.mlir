// One nest reads the matrix by rows and the other by columns, so tiles of both
// would share nothing. The second is blocked by itself.
// RUN: ir-opt %s --mr-pipeline=target=x86-64-v4 -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=fused
// CHECK: blocked for the caches

// Its remainder is four registers wide, under masks.
// RUN: ir-run %s --check -- rand:150x150 rand:150 rand:150 rand:150
func.func @rows_and_columns(%A: memref<?x?xf32> {llvm.noalias},
                            %x: memref<?xf32> {llvm.noalias},
                            %y: memref<?xf32> {llvm.noalias},
                            %z: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %A, %c0 : memref<?x?xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %entry = affine.load %A[%i, %j] : memref<?x?xf32>
      %factor = affine.load %x[%j] : memref<?xf32>
      %old = affine.load %y[%i] : memref<?xf32>
      %product = arith.mulf %entry, %factor fastmath<reassoc,contract> : f32
      %sum = arith.addf %old, %product fastmath<reassoc,contract> : f32
      affine.store %sum, %y[%i] : memref<?xf32>
    }
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %entry = affine.load %A[%j, %i] : memref<?x?xf32>
      %factor = affine.load %x[%j] : memref<?xf32>
      %old = affine.load %z[%i] : memref<?xf32>
      %product = arith.mulf %entry, %factor fastmath<reassoc,contract> : f32
      %sum = arith.addf %old, %product fastmath<reassoc,contract> : f32
      affine.store %sum, %z[%i] : memref<?xf32>
    }
  }
  return
}
