// RUN: ir-opt %s --mr-simplify --mr-normalize --mr-prove-parallel --split-input-file --verify-diagnostics | FileCheck %s

// Only the sums that iterations share may lose their order.
// CHECK-LABEL: func @own_sums(
// CHECK-NOT: reassoc
// CHECK-NOT: mr.unproved
func.func @own_sums(%a: memref<8x8xf32> {llvm.noalias}, %y: memref<8xf32>) {
  affine.parallel (%i) = (0) to (8) {
    affine.for %k = 0 to 8 {
      %v = affine.load %a[%i, %k] : memref<8x8xf32>
      %old = affine.load %y[%i] : memref<8xf32>
      %new = arith.addf %old, %v : f32
      affine.store %new, %y[%i] : memref<8xf32>
    }
  }
  return
}

// -----

// CHECK-LABEL: func @may_overlap(
// CHECK: mr.unproved
func.func @may_overlap(%x: memref<9xf32>, %y: memref<9xf32>) {
  affine.parallel (%i) = (0) to (8) {
    %v = affine.load %x[%i] : memref<9xf32>
    affine.store %v, %y[%i + 1] : memref<9xf32>
  }
  return
}

// -----

// CHECK-LABEL: func @certain(
// CHECK: mr.unproved
func.func @certain(%y: memref<9xf32>) {
  // expected-remark @+1 {{the parallel loop runs in order: the load at}}
  affine.parallel (%i) = (0) to (8) {
    %v = affine.load %y[%i] : memref<9xf32>
    affine.store %v, %y[%i + 1] : memref<9xf32>
  }
  return
}

// -----

// Loaded subscripts decide, so the loop is trusted.
// CHECK-LABEL: func @scatter(
// CHECK-NOT: mr.unproved
func.func @scatter(%at: memref<8xindex> {llvm.noalias}, %x: memref<8xf32> {llvm.noalias}, %y: memref<8xf32>) {
  affine.parallel (%i) = (0) to (8) {
    %k = affine.load %at[%i] : memref<8xindex>
    %v = affine.load %x[%i] : memref<8xf32>
    memref.store %v, %y[%k] : memref<8xf32>
  }
  return
}

// -----

// The loaded subscript is the same in all iterations, and so decides nothing.
// CHECK-LABEL: func @loaded_column(
// CHECK: mr.unproved
func.func @loaded_column(%at: memref<index>, %y: memref<9x9xf32>) {
  // expected-remark @+1 {{the parallel loop runs in order}}
  affine.parallel (%i) = (0) to (8) {
    %k = affine.load %at[] : memref<index>
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    %v = memref.load %y[%i, %k] : memref<9x9xf32>
    memref.store %v, %y[%next, %k] : memref<9x9xf32>
  }
  return
}

// -----

// The guard keeps the two triangles apart, and a flag is the same from any
// iteration.
// CHECK-LABEL: func @guards_and_flags(
// CHECK-NOT: mr.unproved
func.func @guards_and_flags(%a: memref<8x8xf32> {llvm.noalias}, %flag: memref<i1>, %yes: i1) {
  affine.parallel (%i, %j) = (0, 0) to (8, 8) {
    affine.if affine_set<(i, j) : (j - i - 1 >= 0)>(%i, %j) {
      %v = affine.load %a[%i, %j] : memref<8x8xf32>
      affine.store %v, %a[%j, %i] : memref<8x8xf32>
      affine.store %yes, %flag[] : memref<i1>
    }
  }
  return
}

// -----

// CHECK-LABEL: func @vectors_apart(
// CHECK-NOT: mr.unproved
func.func @vectors_apart(%y: memref<32xf32>) {
  affine.parallel (%i) = (0) to (8) {
    %v = affine.vector_load %y[4 * %i] : memref<32xf32>, vector<4xf32>
    %w = arith.addf %v, %v : vector<4xf32>
    affine.vector_store %w, %y[4 * %i] : memref<32xf32>, vector<4xf32>
  }
  return
}

// -----

// CHECK-LABEL: func @vectors_overlap(
// CHECK: mr.unproved
func.func @vectors_overlap(%y: memref<32xf32>) {
  // expected-remark @+1 {{the parallel loop runs in order}}
  affine.parallel (%i) = (0) to (8) {
    %v = affine.vector_load %y[3 * %i] : memref<32xf32>, vector<4xf32>
    %w = arith.addf %v, %v : vector<4xf32>
    affine.vector_store %w, %y[3 * %i] : memref<32xf32>, vector<4xf32>
  }
  return
}
