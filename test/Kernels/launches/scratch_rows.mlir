// Each iteration allocates a row, and a small table, for itself.
// CASE: rand:0x4 zeros:0x4
// CASE: rand:37x5 zeros:37x5
// CASE: rand:300x33 zeros:300x33
func.func @scratch_rows(%src: memref<?x?xi32> {llvm.noalias}, %dst: memref<?x?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %h = memref.dim %src, %c0 : memref<?x?xi32>
  %w = memref.dim %src, %c1 : memref<?x?xi32>
  scf.parallel (%y) = (%c0) to (%h) step (%c1) {
    %row = memref.alloc(%w) : memref<?xi32>
    %sums = memref.alloca() : memref<2xi32>
    memref.store %zero, %sums[%c0] : memref<2xi32>
    memref.store %zero, %sums[%c1] : memref<2xi32>
    scf.for %x = %c0 to %w step %c1 {
      %v = memref.load %src[%y, %x] : memref<?x?xi32>
      %parity = arith.andi %x, %c1 : index
      %old = memref.load %sums[%parity] : memref<2xi32>
      %new = arith.addi %old, %v : i32
      memref.store %new, %sums[%parity] : memref<2xi32>
      memref.store %new, %row[%x] : memref<?xi32>
    }
    scf.for %x = %c0 to %w step %c1 {
      %last = arith.subi %w, %c1 : index
      %back = arith.subi %last, %x : index
      %v = memref.load %row[%back] : memref<?xi32>
      memref.store %v, %dst[%y, %x] : memref<?x?xi32>
    } {mr.vectorize = 8}
    memref.dealloc %row : memref<?xi32>
  } {mr.vectorize = 2}
  return
}
// LAUNCH: grid
