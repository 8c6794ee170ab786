// A shape that is read from memory, and copies through a temporary.
// RUN: ir-run %s --device=vulkan --check -- 3 4 rand:12 zeros:3x4
// RUN: ir-run %s --device=vulkan --check -- 2 6 rand:12 zeros:2x6
func.func @reshaped_temporary(%h: index, %w: index, %flat: memref<?xi32> {llvm.noalias}, %out: memref<?x?xi32> {llvm.noalias}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %shape = memref.alloca() : memref<2xindex>
  memref.store %h, %shape[%c0] : memref<2xindex>
  memref.store %w, %shape[%c1] : memref<2xindex>
  %rows = memref.reshape %flat(%shape) : (memref<?xi32>, memref<2xindex>) -> memref<?x?xi32>
  %copy = memref.alloc(%h, %w) : memref<?x?xi32>
  memref.copy %rows, %copy : memref<?x?xi32> to memref<?x?xi32>
  memref.copy %copy, %out : memref<?x?xi32> to memref<?x?xi32>
  memref.dealloc %copy : memref<?x?xi32>
  return
}
