// A temporary as a C front end writes it: one alloca outside the loops.
// CASE: wide:9x37 zeros:37
func.func @hoisted_scalar(%x: memref<?x?xf64> {llvm.noalias},
                          %out: memref<?xf64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?x?xf64>
  %zero = arith.constant 0.0 : f64
  %columns = memref.dim %x, %c1 : memref<?x?xf64>
  %sum = memref.alloca() : memref<f64>
  scf.for %j = %c0 to %columns step %c1 {
    memref.store %zero, %sum[] : memref<f64>
    scf.for %k = %c0 to %n step %c1 {
      %term = memref.load %x[%k, %j] : memref<?x?xf64>
      %before = memref.load %sum[] : memref<f64>
      %after = arith.addf %before, %term : f64
      memref.store %after, %sum[] : memref<f64>
    }
    %total = memref.load %sum[] : memref<f64>
    memref.store %total, %out[%j] : memref<?xf64>
  } {mr.vectorize = 32}
  return
}
// LAUNCH: grid
