// Ops that the kernels in test/Kernels do not use.

// RUN: ir-run %s --entry=views --check -- iota:24 5
func.func @views(%x: memref<24xi32>, %n: index) -> (i32, i32, i32, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %shape = memref.alloca() : memref<2xindex>
  memref.store %c4, %shape[%c0] : memref<2xindex>
  %six = arith.addi %n, %c1 : index
  memref.store %six, %shape[%c1] : memref<2xindex>
  %rows = memref.reshape %x(%shape) : (memref<24xi32>, memref<2xindex>) -> memref<?x?xi32>
  %columns = memref.transpose %rows (i, j) -> (j, i)
      : memref<?x?xi32> to memref<?x?xi32, strided<[1, ?]>>
  %a = memref.load %columns[%n, %c1] : memref<?x?xi32, strided<[1, ?]>>
  %flat = memref.collapse_shape %rows [[0, 1]] : memref<?x?xi32> into memref<?xi32>
  %aligned = memref.assume_alignment %flat, 4 : memref<?xi32>
  memref.prefetch %aligned[%n], read, locality<3>, data : memref<?xi32>
  %b = memref.load %aligned[%n] : memref<?xi32>
  %c = memref.alloca_scope -> i32 {
    %bytes = memref.alloca(%six) : memref<?xi8>
    %word = memref.view %bytes[%c0][] : memref<?xi8> to memref<i32>
    memref.store %a, %word[] : memref<i32>
    %0 = memref.load %word[] : memref<i32>
    memref.alloca_scope.return %0 : i32
  }
  %k = arith.subi %n, %c4 : index
  %size = memref.dim %rows, %k : memref<?x?xi32>
  return %a, %b, %c, %size : i32, i32, i32, index
}

// RUN: ir-run %s --entry=control --check -- iota:4 rand:4 1
// RUN: ir-run %s --entry=control --check -- iota:4 rand:4 9
func.func @control(%x: memref<4xi32>, %y: memref<4xi32>, %n: index) -> i32 {
  %c1 = arith.constant 1 : index
  %isOne = arith.cmpi eq, %n, %c1 : index
  %either = arith.select %isOne, %x, %y : memref<4xi32>
  %0 = scf.index_switch %n -> i32
  case 1 {
    %1 = memref.load %either[%n] : memref<4xi32>
    scf.yield %1 : i32
  }
  default {
    %2 = scf.execute_region -> i32 {
      %3 = memref.load %either[%c1] : memref<4xi32>
      scf.yield %3 : i32
    }
    scf.yield %2 : i32
  }
  return %0 : i32
}

// RUN: ir-run %s --entry=numbers --check -- -7 2 -7.5 2
// RUN: ir-run %s --entry=numbers --check -- -2147483648 -3 1e30 0.7
func.func @numbers(%a: i32, %b: i32, %x: f64, %y: f64) -> (i32, i32, i32, i32, i1, f64, f64) {
  %0 = arith.ceildivsi %a, %b : i32
  %1 = arith.floordivsi %a, %b : i32
  %2 = arith.ceildivui %a, %b : i32
  %low, %high = arith.mulsi_extended %a, %b : i32
  %sum, %carry = arith.addui_extended %a, %b : i32, i1
  %3 = arith.remf %x, %y : f64
  %4 = math.round %x : f64
  return %0, %1, %2, %high, %carry, %3, %4 : i32, i32, i32, i32, i1, f64, f64
}

// RUN: ir-run %s --entry=expand --check -- iota:50 4 6
func.func @expand(%x: memref<?xi32>, %m: index, %n: index) -> i32 {
  %c2 = arith.constant 2 : index
  %size = arith.muli %m, %n : index
  %odd = memref.subview %x[1] [%size] [2]
      : memref<?xi32> to memref<?xi32, strided<[2], offset: 1>>
  %rows = memref.expand_shape %odd [[0, 1]] output_shape [%m, %n]
      : memref<?xi32, strided<[2], offset: 1>>
      into memref<?x?xi32, strided<[?, 2], offset: 1>>
  %0 = memref.load %rows[%c2, %m] : memref<?x?xi32, strided<[?, 2], offset: 1>>
  return %0 : i32
}
