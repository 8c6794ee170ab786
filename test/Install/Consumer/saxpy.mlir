// y += a * x over a run-time length.
func.func @saxpy(%a: f32, %x: memref<?xf32> {llvm.noalias}, %y: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %0 = memref.load %x[%i] : memref<?xf32>
    %1 = arith.mulf %a, %0 fastmath<reassoc,contract> : f32
    %2 = memref.load %y[%i] : memref<?xf32>
    %3 = arith.addf %2, %1 fastmath<reassoc,contract> : f32
    memref.store %3, %y[%i] : memref<?xf32>
  } {mr.vectorize = 16}
  return
}
