// RUN: ir-opt %s --mr-insert-checks --mr-simplify --split-input-file | FileCheck %s --implicit-check-not=mr.check

// The buffer that gives the bound needs no check, and an empty loop passes.
// CHECK-LABEL: func @copy(
// CHECK-DAG: %[[N:.*]] = memref.dim %arg0
// CHECK-DAG: %[[SIZE:.*]] = memref.dim %arg1
// CHECK-DAG: %[[LAST:.*]] = arith.subi %[[N]], %c1
// CHECK-DAG: %[[FITS:.*]] = arith.cmpi ult, %[[LAST]], %[[SIZE]]
// CHECK-DAG: %[[EMPTY:.*]] = arith.cmpi sle, %[[N]], %c0
// CHECK-DAG: %[[OK:.*]] = arith.ori %[[FITS]], %[[EMPTY]]
// CHECK: mr.check %[[OK]], "{{.*}}closed-form.mlir:[[@LINE+8]]:5: 'memref.store' is out of bounds: argument 1 has size {} in dimension 0, but the call needs indices {} to {}"(%[[SIZE]], %c0, %[[LAST]]) {mr.refusal}
// CHECK: scf.for
func.func @copy(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %x[%i] : memref<?xf32>
    memref.store %v, %y[%i] : memref<?xf32>
  }
  return
}

// -----

// The taps of a stencil share one check, and the last point is 9, not 11.
// CHECK-LABEL: func @stencil(
// CHECK: mr.check {{.*}}(%{{.*}}, %c2, %c11)
func.func @stencil(%x: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c12 = arith.constant 12 : index
  scf.for %i = %c3 to %c12 step %c3 {
    %before = arith.subi %i, %c1 : index
    %after = arith.addi %i, %c2 : index
    %v = memref.load %x[%before] : memref<?xf32>
    memref.store %v, %x[%after] : memref<?xf32>
  }
  return
}

// -----

// A falling subscript. A quotient has an inspector instead.
// CHECK-LABEL: func @monotone(
// CHECK: mr.check {{.*}}argument 0 {{.*}}(%{{.*}}, %c1, %c10)
// CHECK: scf.if
// CHECK: mr.check {{.*}}in argument 1"
func.func @monotone(%x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  scf.for %i = %c0 to %c10 step %c1 {
    %back = arith.subi %c10, %i : index
    %quarter = arith.floordivsi %i, %c4 : index
    %v = memref.load %x[%back] : memref<?xf32>
    memref.store %v, %y[%quarter] : memref<?xf32>
  }
  return
}

// -----

// CHECK-LABEL: func @view(
// CHECK: mr.check {{.*}}'memref.subview' {{.*}}argument 2 has size {} in dimension 0
// CHECK: mr.check {{.*}}'memref.subview' {{.*}}argument 2 has size {} in dimension 1
// CHECK: mr.check {{.*}}a view of argument 2 has size
// CHECK: scf.for
func.func @view(%n: index, %at: index, %x: memref<?x?xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %row = memref.subview %x[%at, 0] [1, 8] [1, %at] : memref<?x?xf32> to memref<8xf32, strided<[?], offset: ?>>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %v, %row[%i] : memref<8xf32, strided<[?], offset: ?>>
  }
  return
}

// -----

// A condition that the arguments give leaves the loop with the check. A load
// that nothing uses is checked too.
// CHECK-LABEL: func @conditional(
// CHECK: mr.check {{.*}}'memref.load'{{.*}} {mr.refusal}
// CHECK-NOT: memref.load
func.func @conditional(%c: i1, %from: index, %n: index, %x: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  scf.for %i = %from to %n step %c1 {
    scf.if %c {
      %unused = memref.load %x[%i] : memref<?xf32>
    }
  }
  return
}

// -----

// A sparse row is checked once, in front of its loop.
// CHECK-LABEL: func @sparse_rows(
// CHECK: mr.check {{.*}}argument 0 has size{{.*}} {mr.refusal}
// CHECK: scf.for
// CHECK:   mr.check {{.*}}argument 1 has size {} in dimension 0, but the call needs
// CHECK:   scf.for
// CHECK:     memref.store {{.*}} {mr.guarded}
func.func @sparse_rows(%starts: memref<?xindex>, %x: memref<?xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %start = memref.load %starts[%i] : memref<?xindex>
    scf.for %k = %c0 to %start step %c1 {
      memref.store %v, %x[%k] : memref<?xf32>
    }
  }
  return
}

// -----

// Every launch of this kernel is checked on the host, so the kernel has no check.
// CHECK-LABEL: gpu.func @fill(
// CHECK-LABEL: func @launch(
// CHECK: mr.check {{.*}}the call needs indices{{.*}} {mr.refusal}
// CHECK: gpu.launch_func
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @fill(%x: memref<?xf32>, %v: f32) kernel {
      %i = gpu.global_id x
      memref.store %v, %x[%i] : memref<?xf32>
      gpu.return
    }
  }
  func.func @launch(%x: memref<?xf32>, %v: f32, %n: index) {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    gpu.launch_func @kernels::@fill blocks in (%n, %c1, %c1) threads in (%c64, %c1, %c1) args(%x : memref<?xf32>, %v : f32)
    return
  }
}
