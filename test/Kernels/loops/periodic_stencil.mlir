// Periodic edges, by a remainder.
// CASE: rand:203 zeros:203
// CASE: rand:64 zeros:64
// CASE: rand:1 zeros:1
func.func @periodic_stencil(%x: memref<?xf32> {llvm.noalias},
                            %out: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %after = arith.addi %i, %c1 : index
    %right = arith.remsi %after, %n : index
    %ahead = arith.addi %i, %n : index
    %before = arith.subi %ahead, %c1 : index
    %left = arith.remsi %before, %n : index
    %high = memref.load %x[%right] : memref<?xf32>
    %low = memref.load %x[%left] : memref<?xf32>
    %slope = arith.subf %high, %low : f32
    memref.store %slope, %out[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
