// x to the power of the constant 2.
// CASE: rand:203 zeros:203
func.func @square_by_powf(%x: memref<?xf32> {llvm.noalias},
                          %out: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %two = arith.constant 2.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %base = memref.load %x[%i] : memref<?xf32>
    %square = math.powf %base, %two : f32
    memref.store %square, %out[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
