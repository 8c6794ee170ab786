// The counts leave a masked remainder, and minnumf and maxnumf ignore the NaN.
// CASE: 2.5 2.5 nan:21 nan:21 zeros:21
// CASE: 3 3 iota:4 iota:4 zeros:4
func.func @clamp_narrow_floats(%hlimit: f16, %blimit: bf16, %hs: memref<?xf16> {llvm.noalias},
                               %bs: memref<?xbf16> {llvm.noalias}, %filled: memref<?xbf16> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %hfloor = arith.constant 0.0625 : f16
  %bfloor = arith.constant 0.0625 : bf16
  %n = memref.dim %hs, %c0 : memref<?xf16>
  scf.for %i = %c0 to %n step %c1 {
    %hx = memref.load %hs[%i] : memref<?xf16>
    %hmax = arith.maxnumf %hx, %hfloor : f16
    %hmin = arith.minnumf %hmax, %hlimit : f16
    memref.store %hmin, %hs[%i] : memref<?xf16>
    %bx = memref.load %bs[%i] : memref<?xbf16>
    %bmax = arith.maxnumf %bx, %bfloor : bf16
    %bmin = arith.minnumf %bmax, %blimit : bf16
    memref.store %bmin, %bs[%i] : memref<?xbf16>
    memref.store %blimit, %filled[%i] : memref<?xbf16>
  } {mr.vectorize = 8}
  return
}
// LAUNCH: grid
