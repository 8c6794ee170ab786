// RUN: ir-compile %s --target=x86-64-v3 --as-written --emit=llvm | FileCheck %s
// RUN: ir-run %s --check -- rand:9x41 rand:9x41 3
// RUN: ir-run %s --check -- rand:9x41 same:0 5

// Three rows, of which one is walked backwards and one is read at two places.
// CHECK-COUNT-3: freeze ptr
// CHECK-NOT:     freeze ptr
func.func @rows(%x: memref<?x?xi32>, %y: memref<?x?xi32>, %row: index) {
  affine.for %i = 0 to 20 {
    %0 = affine.load %x[%row, %i * 2] : memref<?x?xi32>
    %1 = affine.load %x[%row, %i * 2 + 1] : memref<?x?xi32>
    %2 = affine.load %x[%row + 2, 40 - %i] : memref<?x?xi32>
    %3 = arith.muli %0, %1 : i32
    %4 = arith.subi %3, %2 : i32
    affine.store %4, %y[%row, %i] : memref<?x?xi32>
  }
  return
}
