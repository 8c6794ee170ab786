// A scan of floats that may be reordered. Its terms are exact in any order.
// CASE: below:9:203 zeros:203
func.func @running_float_sum(%x: memref<?xf32> {llvm.noalias},
                             %out: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
    %term = memref.load %x[%i] : memref<?xf32>
    %next = arith.addf %sum, %term fastmath<reassoc> : f32
    memref.store %next, %out[%i] : memref<?xf32>
    scf.yield %next : f32
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid, grid
