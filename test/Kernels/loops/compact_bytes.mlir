// Keeps the elements that pass a test, and leaves the rest of the output alone.
// CASE: rand:333 rand:333
func.func @compact_bytes(%x: memref<?xi8> {llvm.noalias},
                         %out: memref<?xi8> {llvm.noalias}) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  %limit = arith.constant 1 : i8
  %kept = scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0) -> index {
    %tested = memref.load %x[%i] : memref<?xi8>
    %passes = arith.cmpi sgt, %tested, %limit : i8
    %next = scf.if %passes -> index {
      %element = memref.load %x[%i] : memref<?xi8>
      memref.store %element, %out[%count] : memref<?xi8>
      %more = arith.addi %count, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %count : index
    }
    scf.yield %next : index
  } {mr.vectorize = 64}
  return %kept : index
}
// LAUNCH: one work-item
