// Sums that start from memory and keep their order, with buffers that may overlap.
// CASE: wide:37x21 wide:21x131 wide:37x131
// CASE: wide:20x32 wide:32x16 wide:20x16
// CASE: wide:17x0 wide:0x19 wide:17x19
// CASE: wide:3x40 wide:40x50 wide:3x50
func.func @product_in_order(
    %A: memref<?x?xf32>,
    %B: memref<?x?xf32>,
    %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %C, %c0 : memref<?x?xf32>
  %n = memref.dim %C, %c1 : memref<?x?xf32>
  %p = memref.dim %A, %c1 : memref<?x?xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    scf.for %k = %c0 to %p step %c1 {
      %a = memref.load %A[%i, %k] : memref<?x?xf32>
      %b = memref.load %B[%k, %j] : memref<?x?xf32>
      %ab = arith.mulf %a, %b : f32
      %c = memref.load %C[%i, %j] : memref<?x?xf32>
      %s = arith.addf %c, %ab : f32
      memref.store %s, %C[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
// LAUNCH: grid
