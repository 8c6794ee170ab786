// x[i] -= l[i][j] * x[j] for j < i.
// CASE: rand:21x21 rand:21
// TOLERANCE: 1e-9
func.func @forward_substitution(%l: memref<?x?xf64> {llvm.noalias},
                                %x: memref<?xf64> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf64>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      %factor = memref.load %l[%i, %j] : memref<?x?xf64>
      %known = memref.load %x[%j] : memref<?xf64>
      %rest = memref.load %x[%i] : memref<?xf64>
      %term = arith.mulf %factor, %known fastmath<reassoc,contract> : f64
      %less = arith.subf %rest, %term fastmath<reassoc,contract> : f64
      memref.store %less, %x[%i] : memref<?xf64>
    } {mr.vectorize = 8}
  }
  return
}
// LAUNCH: one work-item
