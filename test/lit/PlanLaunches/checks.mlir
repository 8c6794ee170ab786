// RUN: ir-opt %s --mr-plan-launches --split-input-file 2>/dev/null | FileCheck %s --implicit-check-not=mr.check

// The buffer that gives the bound needs no check, and an empty loop passes.
// CHECK-LABEL: func @copy(
// CHECK-DAG: %[[N:.*]] = memref.dim %arg0
// CHECK-DAG: %[[SIZE:.*]] = memref.dim %arg1
// CHECK-DAG: %[[LAST:.*]] = arith.addi %[[N]], %c-1
// CHECK-DAG: %[[FITS:.*]] = arith.cmpi ult, %[[LAST]], %[[SIZE]]
// CHECK-DAG: %[[EMPTY:.*]] = arith.cmpi sle, %[[N]], %c0
// CHECK-DAG: %[[OK:.*]] = arith.ori %[[FITS]], %[[EMPTY]]
// CHECK: mr.check %[[OK]], "argument 1 has size {} in dimension 0, but the call needs indices {} to {}"(%[[SIZE]], %c0, %[[LAST]])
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

// A falling subscript, and a quotient.
// CHECK-LABEL: func @monotone(
// CHECK: mr.check {{.*}}"argument 0 {{.*}}(%{{.*}}, %c1, %c10)
// CHECK: mr.check {{.*}}"argument 1 {{.*}}(%{{.*}}, %c0, %c2)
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
// CHECK: mr.check {{.*}}"a view of argument 2 has size
// CHECK: mr.check {{.*}}"argument 2 has size {} in dimension 0
// CHECK: mr.check {{.*}}"argument 2 has size {} in dimension 1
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

// No corner of a box is certainly reached: under a condition, in a triangle, at
// a loaded index, at a remainder, and at a product of induction variables.
// CHECK-LABEL: func @uncertain(
func.func @uncertain(%c: i1, %from: index, %n: index, %x: memref<?xf32>, %v: f32, %at: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  scf.for %i = %from to %n step %c1 {
    scf.if %c {
      memref.store %v, %x[%i] : memref<?xf32>
    }
    scf.for %j = %c0 to %i step %c1 {
      memref.store %v, %x[%i] : memref<?xf32>
    }
    %loaded = memref.load %at[%c0] : memref<1xindex>
    memref.store %v, %x[%loaded] : memref<?xf32>
    %third = arith.floordivsi %i, %c3 : index
    %whole = arith.muli %third, %c3 : index
    %rest = arith.subi %i, %whole : index
    memref.store %v, %x[%rest] : memref<?xf32>
    scf.for %j = %from to %n step %c1 {
      %product = arith.muli %i, %j : index
      memref.store %v, %x[%product] : memref<?xf32>
    }
  }
  return
}
