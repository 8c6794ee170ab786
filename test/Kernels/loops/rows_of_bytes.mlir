// Short rows of bytes, whose length is known only at run time.
// CASE: rand:9x3 rand:3 zeros:9x3
// CASE: rand:9x24 rand:24 zeros:9x24
// CASE: rand:3x127 rand:127 zeros:3x127
func.func @rows_of_bytes(%x: memref<?x?xi8> {llvm.noalias},
                         %row: memref<?xi8> {llvm.noalias},
                         %out: memref<?x?xi8> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?x?xi8>
  %length = memref.dim %x, %c1 : memref<?x?xi8>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %length step %c1 {
      %left = memref.load %x[%i, %j] : memref<?x?xi8>
      %right = memref.load %row[%j] : memref<?xi8>
      %sum = arith.addi %left, %right : i8
      memref.store %sum, %out[%i, %j] : memref<?x?xi8>
    } {mr.vectorize = 32}
  }
  return
}
// LAUNCH: grid
