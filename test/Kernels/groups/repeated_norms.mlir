// A serial loop around an ordered sum and its use, all in one group.
// CASE: 3 wide:333 zeros:3
// CASE: 2 wide:5 zeros:2
func.func @repeated_norms(
    %steps: index,
    %x: memref<?xf32> {llvm.noalias},
    %norms: memref<?xf32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %small = arith.constant 0.125 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %step = %c0 to %steps step %c1 {
    %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %zero) -> (f32) {
      %v = memref.load %x[%i] : memref<?xf32>
      %t = arith.addf %s, %v : f32
      scf.yield %t : f32
    }
    memref.store %sum, %norms[%step] : memref<?xf32>
    %shift = arith.mulf %sum, %small : f32
    scf.for %i = %c0 to %n step %c1 {
      %v = memref.load %x[%i] : memref<?xf32>
      %t = arith.subf %v, %shift : f32
      memref.store %t, %x[%i] : memref<?xf32>
    }
  }
  return
}
// LAUNCH: one group
