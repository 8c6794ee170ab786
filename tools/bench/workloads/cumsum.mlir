// The running sum of 16M floats.
// CASE: rand:203 zeros:203
// BENCH: rand:16777216 zeros:16777216
func.func @cumsum(
    %x: memref<?xf32> {llvm.noalias},
    %O: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %k1 = arith.constant 0.000000000e+00 : f32
  %c1 = arith.constant 1 : index
  %x_0 = memref.dim %x, %c0 : memref<?xf32>
  %v4 = scf.for %i2 = %c0 to %x_0 step %c1 iter_args(%a3 = %k1) -> (f32) {
    %v5 = memref.load %x[%i2] : memref<?xf32>
    %v6 = arith.addf %a3, %v5 fastmath<reassoc,contract> : f32
    memref.store %v6, %O[%i2] : memref<?xf32>
    scf.yield %v6 : f32
  }
  return
}
