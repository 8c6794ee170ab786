// RUN: ir-opt %s --mr-insert-checks --mr-simplify | FileCheck %s --implicit-check-not=mr.check
// RUN: ir-opt %s --mr-insert-checks=unchecked | FileCheck %s --check-prefix=UNCHECKED
// RUN: ir-opt %s --mr-pipeline=target=x86-64-v3 2>/dev/null | FileCheck %s --check-prefix=LANES

// The inspector has no access, and runs the unrelated loop only once.
// CHECK-LABEL: func @triangle(
// CHECK:      scf.if
// CHECK-NEXT:   scf.for
// CHECK-NEXT:     scf.for
// CHECK:            scf.if
// CHECK-NEXT:         arith.cmpi ult
// CHECK-NEXT:         mr.check {{.*}} {mr.refusal}
// CHECK:        } {mr.variant}
// CHECK:      memref.store {{[^{]*$}}
// UNCHECKED-LABEL: func @triangle(
// UNCHECKED: mr.check
func.func @triangle(%x: memref<?xf32>, %n: index, %m: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %i step %c1 {
      scf.for %k = %c0 to %m step %c1 {
        memref.store %v, %x[%j] : memref<?xf32>
      }
    }
  }
  return
}

// A subscript that is clamped to its array needs only one element.
// CHECK-LABEL: func @clamped(
// CHECK: mr.check {{.*}}argument 1 has size{{.*}} {mr.refusal}
// CHECK: scf.for
func.func @clamped(%keys: memref<?xindex>, %x: memref<?xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %keys, %c0 : memref<?xindex>
  %size = memref.dim %x, %c0 : memref<?xf32>
  %last = arith.subi %size, %c1 : index
  scf.for %i = %c0 to %n step %c1 {
    %key = memref.load %keys[%i] : memref<?xindex>
    %below = arith.minsi %key, %last : index
    %at = arith.maxsi %below, %c0 : index
    memref.store %v, %x[%at] : memref<?xf32>
  }
  return
}

// CHECK-LABEL: func @versioned(
// CHECK:      scf.if
// CHECK:        memref.store {{[^{]*$}}
// CHECK:        {mr.vectorize = 8
// CHECK-NEXT: } else {
// CHECK:        mr.check {{.*}}is out of bounds
// CHECK-NEXT:   memref.store {{.*}} {mr.guarded}
// CHECK-COUNT-2: } {mr.variant}
// UNCHECKED-LABEL: func @versioned(
// UNCHECKED-NOT: mr.check
func.func @versioned(%keep: memref<?xi1>, %x: memref<?xf32>, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %keep, %c0 : memref<?xi1>
  scf.for %i = %c0 to %n step %c1 {
    %is = memref.load %keep[%i] : memref<?xi1>
    scf.if %is {
      memref.store %v, %x[%i] : memref<?xf32>
    }
  } {mr.vectorize = 8}
  return
}

// The load and the store share one check, in 32 bits, and the loop keeps its
// lanes.
// CHECK-LABEL: func @histogram(
// CHECK:      scf.for
// CHECK:        %[[HOLDS:.*]] = arith.cmpi ult, {{.*}} : i32
// CHECK-NEXT:   mr.check %[[HOLDS]]
// CHECK-NEXT:   memref.load {{.*}} {mr.guarded}
// CHECK:        memref.store {{.*}} {mr.guarded}
// LANES-LABEL: func @histogram(
// LANES:      arith.cmpi {{.*}} : vector<8xi32>
// LANES:      scf.if
// LANES:        mr.check %false
func.func @histogram(%keys: memref<?xi32> {llvm.noalias}, %counts: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %keys, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %key = memref.load %keys[%i] : memref<?xi32>
    %at = arith.index_cast %key : i32 to index
    %old = memref.load %counts[%at] : memref<?xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %counts[%at] : memref<?xi32>
  } {mr.vectorize = 8}
  return
}

// All work-items must reach one barrier, so the loop has one version. Its step
// may be anything, so it counts its iterations.
// CHECK-LABEL: gpu.func @together(
// CHECK:     mr.check {{.*}}has a step of
// CHECK:     %[[TRIPS:.*]] = arith.ceildivui
// CHECK:     scf.for %{{.*}} = %c0 to %[[TRIPS]] step %c1
// CHECK:       mr.check {{.*}}'memref.store' is out of bounds
// CHECK:       gpu.barrier
// CHECK-NOT: gpu.barrier
gpu.module @kernels {
  gpu.func @together(%keep: memref<i1>, %x: memref<?xf32>, %v: f32, %n: index, %step: index) kernel {
    %c0 = arith.constant 0 : index
    scf.for %i = %c0 to %n step %step {
      %is = memref.load %keep[] : memref<i1>
      scf.if %is {
        memref.store %v, %x[%i] : memref<?xf32>
      }
      gpu.barrier
    }
    gpu.return
  }
}
