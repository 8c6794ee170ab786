// RUN: ir-opt %s --mr-normalize --mr-transform-loops --split-input-file | FileCheck %s

// Each schedule is given, so these test the proofs and not the scheduler.

// CHECK-LABEL: func @inlined(
// CHECK-NOT: alloc
// CHECK: scf.for
// CHECK-COUNT-2: arith.muli {{.*}} : i32
// CHECK-NOT: scf.for
func.func @inlined(%x: memref<9xi32> {llvm.noalias}, %y: memref<8xi32>) {
  %t = memref.alloc() : memref<9xi32>
  affine.for %i = 0 to 9 {
    %v = affine.load %x[%i] : memref<9xi32>
    %w = arith.muli %v, %v : i32
    affine.store %w, %t[%i] : memref<9xi32>
  } {mr.schedule = {inlined}}
  affine.for %i = 0 to 8 {
    %a = affine.load %t[%i] : memref<9xi32>
    %b = affine.load %t[%i + 1] : memref<9xi32>
    %s = arith.addi %a, %b : i32
    affine.store %s, %y[%i] : memref<8xi32>
  }
  memref.dealloc %t : memref<9xi32>
  return
}

// -----

// The consumer overwrites what the producer has read.
// CHECK-LABEL: func @input_changes(
// CHECK: memref.alloc
// CHECK-COUNT-2: scf.for
func.func @input_changes(%x: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 8 {
    %v = affine.load %x[%i] : memref<8xi32>
    affine.store %v, %t[%i] : memref<8xi32>
  } {mr.schedule = {inlined}}
  affine.for %i = 0 to 8 {
    %a = affine.load %t[7 - %i] : memref<8xi32>
    affine.store %a, %x[%i] : memref<8xi32>
  } {mr.schedule = {merged = 1, stages = 2, block = 4}}
  return
}

// -----

// The fill becomes the start of the sum, which is stored once.
// CHECK-LABEL: func @filled(
// CHECK: scf.for
// CHECK-NEXT: %[[SUM:.*]] = scf.for {{.*}} iter_args(%{{.*}} = %arg2)
// CHECK-NOT: memref.load %arg1
// CHECK: memref.store %[[SUM]], %arg1
// CHECK-NOT: memref.store
func.func @filled(%a: memref<8x8xf32> {llvm.noalias}, %y: memref<8xf32>, %start: f32) {
  affine.for %i = 0 to 8 {
    affine.store %start, %y[%i] : memref<8xf32>
  }
  affine.for %i = 0 to 8 {
    affine.for %k = 0 to 8 {
      %v = affine.load %a[%i, %k] : memref<8x8xf32>
      %old = affine.load %y[%i] : memref<8xf32>
      %new = arith.addf %old, %v : f32
      affine.store %new, %y[%i] : memref<8xf32>
    }
  } {mr.schedule = {merged = 1}}
  return
}

// -----

// Four rows need six of the temporary.
// CHECK-LABEL: func @halo(
// CHECK-NOT: memref.alloc()
// CHECK: scf.for
// CHECK: memref.alloca() {{.*}} : memref<6xi32>
// CHECK-COUNT-2: scf.for
// CHECK: mr.parallel = 0
func.func @halo(%x: memref<34xi32> {llvm.noalias}, %y: memref<32xi32>) {
  %t = memref.alloc() : memref<34xi32>
  affine.for %i = 0 to 34 {
    %v = affine.load %x[%i] : memref<34xi32>
    affine.store %v, %t[%i] : memref<34xi32>
  }
  affine.for %i = 0 to 32 {
    %a = affine.load %t[%i] : memref<34xi32>
    %b = affine.load %t[%i + 2] : memref<34xi32>
    %s = arith.addi %a, %b : i32
    affine.store %s, %y[%i] : memref<32xi32>
  } {mr.schedule = {stages = 2, block = 4}}
  memref.dealloc %t : memref<34xi32>
  return
}

// -----

// The caller sees the first array, so no tile may compute its neighbour's part.
// CHECK-LABEL: func @visible_halo(
// CHECK-COUNT-2: scf.for
// CHECK-NOT: scf.for
// CHECK-NOT: mr.parallel
func.func @visible_halo(%t: memref<34xi32> {llvm.noalias}, %y: memref<32xi32>, %v: i32) {
  affine.for %i = 0 to 34 {
    affine.store %v, %t[%i] : memref<34xi32>
  }
  affine.for %i = 0 to 32 {
    %b = affine.load %t[%i + 2] : memref<34xi32>
    affine.store %b, %y[%i] : memref<32xi32>
  } {mr.schedule = {stages = 2, block = 4}}
  return
}

// -----

// A sweep whose rows depend on each other cannot be cut into chunks.
// CHECK-LABEL: func @sweep_in_place(
// CHECK-COUNT-2: scf.for
// CHECK-NOT: scf.for
func.func @sweep_in_place(%a: memref<64xi32>, %steps: index) {
  affine.for %t = 0 to %steps {
    affine.for %i = 0 to 62 {
      %v = affine.load %a[%i + 2] : memref<64xi32>
      affine.store %v, %a[%i] : memref<64xi32>
    }
  } {mr.schedule = {wavefront_bytes = 64}}
  return
}

// -----

// The first statement reads what the second wrote in the iteration before.
// CHECK-LABEL: func @cycle(
// CHECK: scf.for
// CHECK-NOT: scf.for
func.func @cycle(%a: memref<66xi32> {llvm.noalias}, %b: memref<66xi32>) {
  affine.for %i = 0 to 64 {
    %v = affine.load %a[%i] : memref<66xi32>
    affine.store %v, %b[%i] : memref<66xi32>
    %k = arith.index_cast %i : index to i32
    affine.store %k, %a[%i + 2] : memref<66xi32>
  } {mr.schedule = {distributed}}
  return
}

// -----

// The sum passes through C between the blocks of k, and so keeps its order.
// CHECK-LABEL: func @packed(
// CHECK: memref.alloca({{.*}} : memref<?x?x4xf32>
// CHECK: memref.load %arg1
// CHECK: scf.if
// CHECK: memref.load %arg2
// CHECK: iter_args
// CHECK-NOT: memref.load %arg1
func.func @packed(%a: memref<32x32xf32>, %b: memref<32x32xf32>, %c: memref<32x32xf32> {llvm.noalias}, %zero: f32) {
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %sum = affine.for %k = 0 to 32 iter_args(%s = %zero) -> f32 {
        %x = affine.load %a[%i, %k] : memref<32x32xf32>
        %y = affine.load %b[%k, %j] : memref<32x32xf32>
        %p = arith.mulf %x, %y : f32
        %next = arith.addf %s, %p : f32
        affine.yield %next : f32
      } {mr.schedule = {block = 8}}
      affine.store %sum, %c[%i, %j] : memref<32x32xf32>
    } {mr.schedule = {block = 8, panel = 4}}
  } {mr.schedule = {blocked}}
  return
}

// -----

// The load between the loops reads what the second statement stores.
// CHECK-LABEL: func @load_between_loops(
// CHECK-COUNT-2: scf.for
// CHECK-NOT: scf.for
func.func @load_between_loops(%a: memref<8x8xi32> {llvm.noalias}, %b: memref<8x8xi32> {llvm.noalias}) {
  affine.for %i = 1 to 8 {
    %x = affine.load %a[%i - 1, 0] : memref<8x8xi32>
    affine.for %j = 0 to 8 {
      affine.store %x, %b[%i, %j] : memref<8x8xi32>
      affine.store %x, %a[%i, %j] : memref<8x8xi32>
    }
  } {mr.schedule = {distributed}}
  return
}
