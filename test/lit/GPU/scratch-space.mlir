// RUN: ir-run %s --device=vulkan --check -- iota:16

// A buffer that is too large to be private may name a memory space.
func.func @scratch_space(%a: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.parallel (%x) = (%c0) to (%n) step (%c1) {
    %t = memref.alloca(%n) : memref<?xf32, 1>
    %v = memref.load %a[%x] : memref<?xf32>
    memref.store %v, %t[%x] : memref<?xf32, 1>
    %w = memref.load %t[%x] : memref<?xf32, 1>
    %y = arith.addf %w, %w : f32
    memref.store %y, %a[%x] : memref<?xf32>
  }
  return
}
