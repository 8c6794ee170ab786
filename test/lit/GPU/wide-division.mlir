// Operands on either side of 2^32.
// RUN: ir-run %s --device=vulkan --check -- 4294967290 7 zeros:2x12
// RUN: ir-run %s --device=vulkan --check -- -20 4294967297 zeros:2x12
// RUN: ir-run %s --device=vulkan --check -- 5 4294967297 zeros:2x12
func.func @divide(%base: index, %divisor: index, %out: memref<2x12xindex>) {
  affine.parallel (%i) = (0) to (12) {
    %dividend = arith.addi %base, %i : index
    %quotient = arith.divui %dividend, %divisor : index
    %remainder = arith.remui %dividend, %divisor : index
    affine.store %quotient, %out[0, %i] : memref<2x12xindex>
    affine.store %remainder, %out[1, %i] : memref<2x12xindex>
  }
  return
}
