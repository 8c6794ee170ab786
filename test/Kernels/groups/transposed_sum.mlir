// A batch of tiles, of which one operand is transposed and the other is not.
// CASE: rand:2x70x19 rand:2x19x70 zeros:2x19x70
// CASE: rand:1x32x64 rand:1x64x32 zeros:1x64x32
// CASE: rand:2x3x40 rand:2x40x3 zeros:2x40x3
func.func @transposed_sum(
    %x: memref<?x?x?xi8> {llvm.noalias},
    %y: memref<?x?x?xi32> {llvm.noalias},
    %out: memref<?x?x?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %batch = memref.dim %out, %c0 : memref<?x?x?xi32>
  %h = memref.dim %out, %c1 : memref<?x?x?xi32>
  %w = memref.dim %out, %c2 : memref<?x?x?xi32>
  scf.parallel (%z, %i, %j) = (%c0, %c0, %c0) to (%batch, %h, %w) step (%c1, %c1, %c1) {
    %a = memref.load %x[%z, %j, %i] : memref<?x?x?xi8>
    %b = memref.load %y[%z, %i, %j] : memref<?x?x?xi32>
    %wide = arith.extsi %a : i8 to i32
    %sum = arith.addi %wide, %b : i32
    memref.store %sum, %out[%z, %i, %j] : memref<?x?x?xi32>
  }
  return
}
// LAUNCH: grid
