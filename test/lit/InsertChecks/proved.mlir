// RUN: ir-opt %s --mr-insert-checks | FileCheck %s --implicit-check-not=mr.check --implicit-check-not=mr.guarded

// CHECK-LABEL: func @triangle(
func.func @triangle(%x: memref<?xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %next = arith.addi %i, %c1 : index
    scf.for %j = %next to %n step %c1 {
      %apart = arith.subi %j, %i : index
      memref.store %v, %x[%apart] : memref<?xf32>
      // The inner loop runs, so this is not the last row.
      memref.store %v, %x[%next] : memref<?xf32>
    }
  }
  return
}

// CHECK-LABEL: func @guards(
func.func @guards(%x: memref<?xf32>, %v: f32, %at: index, %d: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %first = arith.cmpi eq, %i, %c0 : index
    scf.if %first {
    } else {
      %before = arith.subi %i, %c1 : index
      memref.store %v, %x[%before] : memref<?xf32>
    }
    %shifted = arith.addi %i, %at : index
    %inside = arith.cmpi ult, %shifted, %n : index
    scf.if %inside {
      memref.store %v, %x[%shifted] : memref<?xf32>
    }
    %divides = arith.cmpi ne, %d, %zero : i32
    scf.if %divides {
      %q = arith.divui %d, %d : i32
    }
  }
  return
}

// CHECK-LABEL: func @clamps_and_remainders(
func.func @clamps_and_remainders(%x: memref<?xi8>, %table: memref<256xi8>, %at: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    %shifted = arith.addi %i, %at : index
    %above = arith.maxsi %shifted, %c0 : index
    %clamped = arith.minsi %above, %last : index
    %byte = memref.load %x[%clamped] : memref<?xi8>
    %key = arith.index_castui %byte : i8 to index
    %v = memref.load %table[%key] : memref<256xi8>
    %wrapped = arith.remui %shifted, %n : index
    memref.store %v, %x[%wrapped] : memref<?xi8>
  }
  return
}

// CHECK-LABEL: func @tiles(
func.func @tiles(%x: memref<?xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %tile = %c0 to %n step %c32 {
    %whole = arith.addi %tile, %c32 : index
    %end = arith.minsi %whole, %n : index
    scf.for %i = %tile to %end step %c1 {
      memref.store %v, %x[%i] : memref<?xf32>
    }
  }
  return
}
