// RUN: ir-run %s --device=vulkan --check --entry=nested -- iota:100 zeros:100
// RUN: ir-run %s --device=vulkan --check --entry=switch -- iota:100 zeros:100
// RUN: ir-run %s --device=vulkan --check --entry=search -- iota:100 zeros:100
// RUN: ir-run %s --device=vulkan --check --entry=swap -- iota:100 zeros:100

// Work-items leave the loops at different times, with the results of inner
// constructs, swapped values and an unsigned 8-bit counter.
func.func @nested(%in: memref<100xi32>, %out: memref<100xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %one = arith.constant 1 : i32
  %from = arith.constant 120 : i8
  %to = arith.constant 135 : i8
  %by = arith.constant 4 : i8
  scf.parallel (%i) = (%c0) to (%c100) step (%c1) {
    %x = memref.load %in[%i] : memref<100xi32>
    %r:2 = scf.for %j = %c0 to %i step %c1 iter_args(%a = %x, %b = %one) -> (i32, i32) {
      %odd = arith.trunci %a : i32 to i1
      %next = scf.if %odd -> i32 {
        %sum = scf.for unsigned %k = %from to %to step %by iter_args(%s = %b) -> i32 : i8 {
          %wide = arith.extui %k : i8 to i32
          %t = arith.addi %s, %wide : i32
          scf.yield %t : i32
        }
        scf.yield %sum : i32
      } else {
        %t = arith.addi %a, %b : i32
        scf.yield %t : i32
      }
      scf.yield %next, %a : i32, i32
    }
    %y = arith.xori %r#0, %r#1 : i32
    memref.store %y, %out[%i] : memref<100xi32>
  }
  return
}

func.func @switch(%in: memref<100xi32>, %out: memref<100xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  scf.parallel (%i) = (%c0) to (%c100) step (%c1) {
    %x = memref.load %in[%i] : memref<100xi32>
    %y = scf.index_switch %i -> i32
    case 7 {
      %square = arith.muli %x, %x : i32
      scf.yield %square : i32
    }
    case 2 {
      %other = memref.load %in[%c1] : memref<100xi32>
      scf.yield %other : i32
    }
    default {
      scf.yield %x : i32
    }
    memref.store %y, %out[%i] : memref<100xi32>
  }
  return
}

// The result is a value that the loop's test loads.
func.func @search(%in: memref<100xi32>, %out: memref<100xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  scf.parallel (%i) = (%c0) to (%c100) step (%c1) {
    %goal = memref.load %in[%i] : memref<100xi32>
    %r:2 = scf.while (%j = %c0) : (index) -> (i32, index) {
      %x = memref.load %in[%j] : memref<100xi32>
      %square = arith.muli %x, %x : i32
      %below = arith.cmpi slt, %square, %goal : i32
      scf.condition(%below) %x, %j : i32, index
    } do {
    ^bb0(%x: i32, %j: index):
      %next = arith.addi %j, %c1 : index
      scf.yield %next : index
    }
    memref.store %r#0, %out[%i] : memref<100xi32>
  }
  return
}

// Buffers pass through a loop and a select.
func.func @swap(%in: memref<100xi32>, %out: memref<100xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c50 = arith.constant 50 : index
  %c100 = arith.constant 100 : index
  scf.parallel (%i) = (%c0) to (%c100) step (%c1) {
    %r:2 = scf.for %j = %c0 to %i step %c1 iter_args(%from = %in, %to = %out)
        -> (memref<100xi32>, memref<100xi32>) {
      %x = memref.load %from[%i] : memref<100xi32>
      %y = arith.addi %x, %x : i32
      memref.store %y, %to[%i] : memref<100xi32>
      scf.yield %to, %from : memref<100xi32>, memref<100xi32>
    }
    %low = arith.cmpi slt, %i, %c50 : index
    %chosen = arith.select %low, %r#0, %r#1 : memref<100xi32>
    %mark = arith.index_cast %i : index to i32
    memref.store %mark, %chosen[%i] : memref<100xi32>
  }
  return
}
