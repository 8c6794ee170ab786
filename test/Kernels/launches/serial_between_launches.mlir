// Scalar code before and between launches, and a bound that comes from memory.
// CASE: below:40:4 rand:40
func.func @serial_between_launches(%header: memref<4xi32> {llvm.noalias}, %x: memref<?xi32> {llvm.noalias}) -> (i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %scale = memref.load %header[%c1] : memref<4xi32>
  %square = arith.muli %scale, %scale : i32
  memref.store %square, %header[%c1] : memref<4xi32>
  %length = memref.load %header[%c0] : memref<4xi32>
  %n = arith.index_cast %length : i32 to index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xi32>
    %w = arith.muli %v, %scale : i32
    memref.store %w, %x[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  %first = memref.load %x[%c0] : memref<?xi32>
  memref.store %first, %header[%c2] : memref<4xi32>
  %bits = math.ctpop %first : i32
  scf.parallel (%i) = (%c1) to (%n) step (%c3) {
    memref.store %bits, %x[%i] : memref<?xi32>
  }
  %result = arith.addi %bits, %length : i32
  return %result : i32
}
// LAUNCH: one work-item, grid, one work-item, grid, one work-item
