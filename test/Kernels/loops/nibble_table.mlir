// A table of 16 bytes.
// CASE: rand:333 rand:16 zeros:333
func.func @nibble_table(%x: memref<?xi8> {llvm.noalias},
                        %table: memref<16xi8> {llvm.noalias},
                        %out: memref<?xi8> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  %low = arith.constant 15 : i8
  scf.for %i = %c0 to %n step %c1 {
    %byte = memref.load %x[%i] : memref<?xi8>
    %nibble = arith.andi %byte, %low : i8
    %entry = arith.index_castui %nibble : i8 to index
    %found = memref.load %table[%entry] : memref<16xi8>
    memref.store %found, %out[%i] : memref<?xi8>
  } {mr.vectorize = 64}
  return
}
// LAUNCH: grid
