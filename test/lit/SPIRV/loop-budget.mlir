// lavapipe 22.3 ends a work-item's loops after 65,535 iterations in all. The call
// must then fail, and not return what was computed until then.

// RUN: ir-run %s --device=vulkan --check -- 200 200 zeros:1
// RUN: not ir-run %s --device=vulkan -- 300 300 zeros:1 2>&1 | FileCheck %s
// RUN: not ir-run %s --device=vulkan -- 70000 0 zeros:1 2>&1 | FileCheck %s
// CHECK: {{65,?535}}

func.func @count(%outer: index, %inner: index, %out: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %start = memref.load %out[%c0] : memref<1xi32>
  %r = scf.for %i = %c0 to %outer step %c1 iter_args(%a = %start) -> i32 {
    %s:2 = scf.while (%j = %c0, %b = %a) : (index, i32) -> (index, i32) {
      %more = arith.cmpi slt, %j, %inner : index
      scf.condition(%more) %j, %b : index, i32
    } do {
    ^bb0(%j: index, %b: i32):
      %next = arith.addi %j, %c1 : index
      %triple = arith.muli %b, %three : i32
      scf.yield %next, %triple : index, i32
    }
    %more = arith.addi %s#1, %one : i32
    scf.yield %more : i32
  }
  memref.store %r, %out[%c0] : memref<1xi32>
  return
}
