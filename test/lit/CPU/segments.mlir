// RUN: ir-compile %s --entry=sparse_product --target=znver4 --emit=llvm | FileCheck %s
// RUN: ir-compile %s --entry=sparse_product --target=neoverse-n1 --emit=llvm | FileCheck %s
// RUN: ir-compile %s --entry=windows --target=znver4 --emit=asm | not grep prefetch

// The last rows prefetch past the ends of the buffers.
// RUN: ir-run %s --entry=sparse_product --check -- iota:20 iota:19 iota:19 iota:19 zeros:19

// The columns and the values are prefetched, and the vector is not.
// CHECK-COUNT-2: call void @llvm.prefetch
// CHECK-NOT: call void @llvm.prefetch
func.func @sparse_product(%starts: memref<?xi32>, %columns: memref<?xi32>, %values: memref<?xi32>,
                          %x: memref<?xi32>, %y: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %rows = memref.dim %y, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    %next = arith.addi %i, %c1 : index
    %start = memref.load %starts[%i] : memref<?xi32>
    %end = memref.load %starts[%next] : memref<?xi32>
    %from = arith.index_cast %start : i32 to index
    %to = arith.index_cast %end : i32 to index
    %total = scf.for %k = %from to %to step %c1 iter_args(%sum = %zero) -> i32 {
      %column = memref.load %columns[%k] : memref<?xi32>
      %j = arith.index_cast %column : i32 to index
      %a = memref.load %values[%k] : memref<?xi32>
      %b = memref.load %x[%j] : memref<?xi32>
      %product = arith.muli %a, %b : i32
      %more = arith.addi %sum, %product : i32
      scf.yield %more : i32
    } {mr.vectorize = 8}
    memref.store %total, %y[%i] : memref<?xi32>
  }
  return
}

// Nothing says that one window follows another.
func.func @windows(%starts: memref<?xi32>, %values: memref<?xi32>, %n: index, %y: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %rows = memref.dim %y, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%rows) step (%c1) {
    %start = memref.load %starts[%i] : memref<?xi32>
    %from = arith.index_cast %start : i32 to index
    %to = arith.addi %from, %n : index
    %total = scf.for %k = %from to %to step %c1 iter_args(%sum = %zero) -> i32 {
      %a = memref.load %values[%k] : memref<?xi32>
      %more = arith.addi %sum, %a : i32
      scf.yield %more : i32
    } {mr.vectorize = 8}
    memref.store %total, %y[%i] : memref<?xi32>
  }
  return
}
