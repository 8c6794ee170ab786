// RUN: ir-run %s --entry=two_shapes --check -- iota:12 zeros:2x6
// RUN: ir-run %s --entry=two_shapes --check --device=vulkan -- iota:12 zeros:2x6

// Each view has the shape that was in memory when it was taken.
func.func @two_shapes(%a: memref<?xf32>, %out: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %out, %c0 : memref<?x?xf32>
  %n = memref.dim %out, %c1 : memref<?x?xf32>
  %s = memref.alloca() : memref<2xindex>
  memref.store %m, %s[%c0] : memref<2xindex>
  memref.store %n, %s[%c1] : memref<2xindex>
  %u = memref.reshape %a(%s) : (memref<?xf32>, memref<2xindex>) -> memref<?x?xf32>
  memref.store %n, %s[%c0] : memref<2xindex>
  memref.store %m, %s[%c1] : memref<2xindex>
  %v = memref.reshape %a(%s) : (memref<?xf32>, memref<2xindex>) -> memref<?x?xf32>
  scf.parallel (%i, %j) = (%c0, %c0) to (%m, %n) step (%c1, %c1) {
    %x = memref.load %u[%i, %j] : memref<?x?xf32>
    %y = memref.load %v[%j, %i] : memref<?x?xf32>
    %z = arith.addf %x, %y : f32
    memref.store %z, %out[%i, %j] : memref<?x?xf32>
  }
  return
}

// RUN: ir-run %s --entry=distinct --check --device=vulkan -- iota:16 zeros:16
func.func @distinct(%a0: memref<?xf32>, %b0: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a, %b = memref.distinct_objects %a0, %b0 : memref<?xf32>, memref<?xf32>
  %n = memref.dim %a, %c0 : memref<?xf32>
  scf.parallel (%x) = (%c0) to (%n) step (%c1) {
    %v = memref.load %a[%x] : memref<?xf32>
    memref.store %v, %b[%x] : memref<?xf32>
  } {mr.vectorize = 4}
  return
}
