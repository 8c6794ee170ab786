// RUN: gpu-sim ir-run %s --device=cuda --check -- 12 iota:4x16 zeros:4x8

// The counter is a multiple of 4, which says nothing of the carried value.
func.func @doubling(%k: index, %a: memref<?x?xf32> {llvm.noalias}, %b: memref<?x8xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  %h = memref.dim %b, %c0 : memref<?x8xf32>
  scf.parallel (%y) = (%c0) to (%h) step (%c1) {
    scf.for %turn = %c0 to %k step %c4 iter_args(%start = %c1) -> index {
      scf.for %x = %c0 to %c8 step %c1 {
        %at = arith.addi %start, %x : index
        %v = memref.load %a[%y, %at] : memref<?x?xf32>
        memref.store %v, %b[%y, %x] : memref<?x8xf32>
      } {mr.vectorize = 4}
      %next = arith.addi %start, %start : index
      scf.yield %next : index
    }
  }
  return
}
