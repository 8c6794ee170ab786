// m = x > m ? x : m on floats.
// CASE: rand:203
// CASE: negative:203
func.func @select_max(%x: memref<?xf32> {llvm.noalias}) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  %largest = scf.for %i = %c0 to %n step %c1 iter_args(%most = %zero) -> f32 {
    %element = memref.load %x[%i] : memref<?xf32>
    %wins = arith.cmpf ogt, %element, %most fastmath<fast> : f32
    %next = arith.select %wins, %element, %most : f32
    scf.yield %next : f32
  } {mr.vectorize = 64}
  return %largest : f32
}
// LAUNCH: grid, one group
