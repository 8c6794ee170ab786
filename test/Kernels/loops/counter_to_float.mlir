// The counter, converted from 64 bits.
// CASE: 0 zeros:203
// CASE: 2147483600 zeros:203
func.func @counter_to_float(%first: index,
                            %x: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %number = arith.addi %first, %i : index
    %wide = arith.index_cast %number : index to i64
    %real = arith.sitofp %wide : i64 to f32
    memref.store %real, %x[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
