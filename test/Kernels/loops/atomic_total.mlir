// A total made by atomics on one element.
// CASE: below:9:203 below:9:1
func.func @atomic_total(%x: memref<?xf32> {llvm.noalias},
                        %total: memref<1xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %term = memref.load %x[%i] : memref<?xf32>
    %old = memref.atomic_rmw addf %term, %total[%c0] : (f32, memref<1xf32>) -> f32
  } {mr.vectorize = 16}
  return
}
// LAUNCH: grid
