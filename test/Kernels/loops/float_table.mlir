// A table of 12 floats.
// CASE: below:12:203 rand:12 zeros:203
func.func @float_table(%x: memref<?xi32> {llvm.noalias},
                       %table: memref<12xf32> {llvm.noalias},
                       %out: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %number = memref.load %x[%i] : memref<?xi32>
    %entry = arith.index_cast %number : i32 to index
    %found = memref.load %table[%entry] : memref<12xf32>
    memref.store %found, %out[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
