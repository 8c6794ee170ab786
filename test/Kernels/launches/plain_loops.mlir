// No request and no parallel loop. The first nest is independent throughout. In
// the second only the inner loop is, and it counts in i32.
// CASE: rand:0x0 zeros:0x0 rand:0
// CASE: rand:19x45 zeros:19x45 rand:45
func.func @plain_loops(%src: memref<?x?xi32> {llvm.noalias}, %dst: memref<?x?xi32> {llvm.noalias}, %sums: memref<?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = memref.dim %src, %c0 : memref<?x?xi32>
  %w = memref.dim %src, %c1 : memref<?x?xi32>
  scf.for %y = %c0 to %h step %c1 {
    %row = arith.index_cast %y : index to i32
    scf.for %x = %c0 to %w step %c1 {
      %v = memref.load %src[%y, %x] : memref<?x?xi32>
      %sum = arith.addi %v, %row : i32
      memref.store %sum, %dst[%y, %x] : memref<?x?xi32>
    }
  }
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %h32 = arith.index_cast %h : index to i32
  %w32 = arith.index_cast %w : index to i32
  scf.for %y32 = %zero to %h32 step %one : i32 {
    scf.for %x32 = %zero to %w32 step %one : i32 {
      %y = arith.index_cast %y32 : i32 to index
      %x = arith.index_cast %x32 : i32 to index
      %v = memref.load %dst[%y, %x] : memref<?x?xi32>
      %old = memref.load %sums[%x] : memref<?xi32>
      %scaled = arith.muli %old, %three : i32
      %new = arith.addi %scaled, %v : i32
      memref.store %new, %sums[%x] : memref<?xi32>
    }
  }
  return
}
// LAUNCH: grid, grid
