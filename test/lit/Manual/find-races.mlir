// RUN: ir-opt %s --mr-find-races | FileCheck %s

// No subscript is loaded, so this loop needs no shadow.
func.func @fill(%a: memref<8xindex>) {
  scf.forall (%i) in (8) {
    memref.store %i, %a[%i] : memref<8xindex>
  }
  return
}
// CHECK-NOT: memref.alloc
// CHECK: scf.for %[[I:.*]] =
// CHECK-NEXT: memref.store %[[I]]
