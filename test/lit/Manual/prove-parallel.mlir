// RUN: ir-opt %s --mr-normalize --mr-prove-parallel | FileCheck %s

// Two iterations may add to one bin, so the loop needs more than threads.
func.func @histogram(%keys: memref<?xindex> {llvm.noalias}, %bins: memref<?xf32>, %n: index, %w: f32) {
  affine.parallel (%i) = (0) to (%n) {
    %key = memref.load %keys[%i] : memref<?xindex>
    %old = memref.load %bins[%key] : memref<?xf32>
    %new = arith.addf %old, %w : f32
    memref.store %new, %bins[%key] : memref<?xf32>
  }
  return
}
// CHECK: arith.addf {{.*}} fastmath<reassoc>
// CHECK: mr.unproved
