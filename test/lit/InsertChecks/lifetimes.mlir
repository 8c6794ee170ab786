// RUN: ir-opt %s --mr-insert-checks | FileCheck %s --implicit-check-not=mr.check --implicit-check-not=memref.dealloc

// CHECK-LABEL: func @certain(
// CHECK: mr.check %false{{.*}}'memref.store' uses a temporary from line {{.*}}, whose life has ended
// CHECK: mr.check %false{{.*}}'memref.dealloc' uses a temporary
// CHECK: mr.check %false{{.*}}'memref.dealloc' frees argument 1, which memref.alloc did not make
// CHECK: memref.dealloc %alloc
func.func @certain(%v: f32, %x: memref<f32>) {
  %t = memref.alloc() : memref<f32>
  memref.dealloc %t : memref<f32>
  memref.store %v, %t[] : memref<f32>
  memref.dealloc %t : memref<f32>
  memref.dealloc %x : memref<f32>
  return
}

// CHECK-LABEL: func @uncertain(
// CHECK:      memref.store
// CHECK-NEXT: memref.dealloc
func.func @uncertain(%v: f32, %c: i1) {
  %t = memref.alloc() : memref<f32>
  scf.if %c {
    memref.dealloc %t : memref<f32>
  }
  memref.store %v, %t[] : memref<f32>
  return
}
