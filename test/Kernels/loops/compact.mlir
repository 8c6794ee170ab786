// Keeps the elements that pass a test, and leaves the rest of the output alone.
// CASE: rand:203 rand:203
// CASE: zeros:40 rand:0
func.func @compact(%x: memref<?xf32> {llvm.noalias},
                   %out: memref<?xf32> {llvm.noalias}) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %limit = arith.constant 1.0 : f32
  %kept = scf.for %i = %c0 to %n step %c1 iter_args(%count = %c0) -> index {
    %tested = memref.load %x[%i] : memref<?xf32>
    %passes = arith.cmpf ogt, %tested, %limit : f32
    %next = scf.if %passes -> index {
      %element = memref.load %x[%i] : memref<?xf32>
      memref.store %element, %out[%count] : memref<?xf32>
      %more = arith.addi %count, %c1 : index
      scf.yield %more : index
    } else {
      scf.yield %count : index
    }
    scf.yield %next : index
  } {mr.vectorize = 16}
  return %kept : index
}
// LAUNCH: one work-item
