// lavapipe 22.3 gets a signed comparison wrong if one side is an extended i32
// and the other is a constant.

// RUN: ir-run %s --device=vulkan --entry=carried -- zeros: | FileCheck %s
// RUN: ir-run %s --device=vulkan --check --entry=orders -- iota:20 zeros:20x7

// CHECK: result0: i32 = 1
func.func @carried(%A: memref<i32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %z = arith.constant 0 : i32
  %o = arith.constant 1 : i32
  %m = arith.constant 3 : i32
  %one = arith.constant 1 : i32
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%a = %one) -> i32 {
    %s = scf.for %k = %z to %m step %o iter_args(%b = %a) -> i32 : i32 {
      %x = memref.load %A[] : memref<i32>
      %j = arith.index_cast %k : i32 to index
      %t = arith.cmpi sge, %j, %c5 : index
      %y = scf.if %t -> i32 { scf.yield %x : i32 } else { scf.yield %b : i32 }
      scf.yield %y : i32
    }
    scf.yield %s : i32
  }
  return %r : i32
}

func.func @orders(%in: memref<20xi32>, %out: memref<20x7xi64>) {
  %ten = arith.constant 10 : i32
  %five = arith.constant 5 : i64
  affine.parallel (%i) = (0) to (20) {
    %loaded = affine.load %in[%i] : memref<20xi32>
    %narrow = arith.subi %loaded, %ten : i32
    %x = arith.extsi %narrow : i32 to i64
    %is_slt = arith.cmpi slt, %x, %five : i64
    %slt = arith.extui %is_slt : i1 to i64
    affine.store %slt, %out[%i, 0] : memref<20x7xi64>
    %is_sle = arith.cmpi sle, %x, %five : i64
    %sle = arith.extui %is_sle : i1 to i64
    affine.store %sle, %out[%i, 1] : memref<20x7xi64>
    %is_sgt = arith.cmpi sgt, %x, %five : i64
    %sgt = arith.extui %is_sgt : i1 to i64
    affine.store %sgt, %out[%i, 2] : memref<20x7xi64>
    %is_sge = arith.cmpi sge, %x, %five : i64
    %sge = arith.extui %is_sge : i1 to i64
    affine.store %sge, %out[%i, 3] : memref<20x7xi64>
    %min = arith.minsi %x, %five : i64
    affine.store %min, %out[%i, 4] : memref<20x7xi64>
    %max = arith.maxsi %x, %five : i64
    affine.store %max, %out[%i, 5] : memref<20x7xi64>
    %abs = math.absi %x : i64
    affine.store %abs, %out[%i, 6] : memref<20x7xi64>
  }
  return
}
