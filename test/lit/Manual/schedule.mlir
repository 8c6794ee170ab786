// RUN: ir-opt %s --mr-normalize --mr-schedule=target=x86-64-v3 --mr-simplify | FileCheck %s

func.func @fill(%a: memref<?x?xf32>, %n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    memref.store %x, %a[%j, %i] : memref<?x?xf32>
  } {mr.vectorize = [8, 1]}
  return
}
// CHECK: mr.parallel = 1 : i64, mr.schedule = {{.*}}launch{{.*}}order = 0
// CHECK: mr.parallel = 0 : i64, mr.schedule = {{.*}}lanes = 8 : i64, launch{{.*}}order = 1
