// RUN: ir-run %s --device=vulkan --check -- rand:1000 zeros:6 zeros:3 zeros:3 zeros:3 zeros:3

// Many work-items update few elements, of which the narrow ones share a word.
func.func @contended(%in: memref<1000xi32>, %words: memref<6xi32>,
                     %longs: memref<3xi64>, %bytes: memref<3xi8>,
                     %floats: memref<3xf32>, %halves: memref<3xf16>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c1000 = arith.constant 1000 : index
  scf.parallel (%i) = (%c0) to (%c1000) step (%c1) {
    %x = memref.load %in[%i] : memref<1000xi32>
    %0 = memref.atomic_rmw addi %x, %words[%c0] : (i32, memref<6xi32>) -> i32
    %1 = memref.atomic_rmw mins %x, %words[%c1] : (i32, memref<6xi32>) -> i32
    %2 = memref.atomic_rmw maxu %x, %words[%c2] : (i32, memref<6xi32>) -> i32
    %3 = memref.atomic_rmw xori %x, %words[%c3] : (i32, memref<6xi32>) -> i32
    %4 = memref.atomic_rmw ori %x, %words[%c4] : (i32, memref<6xi32>) -> i32
    %5 = memref.generic_atomic_rmw %words[%c5] : memref<6xi32> {
    ^bb0(%old: i32):
      %new = arith.subi %old, %x : i32
      memref.atomic_yield %new : i32
    }

    %slot = arith.remui %i, %c3 : index
    %long = arith.extui %x : i32 to i64
    %6 = memref.atomic_rmw addi %long, %longs[%slot] : (i64, memref<3xi64>) -> i64
    %byte = arith.trunci %x : i32 to i8
    %7 = memref.atomic_rmw addi %byte, %bytes[%slot] : (i8, memref<3xi8>) -> i8
    %float = arith.sitofp %byte : i8 to f32
    %8 = memref.atomic_rmw addf %float, %floats[%slot] : (f32, memref<3xf32>) -> f32
    %half = arith.sitofp %byte : i8 to f16
    %9 = memref.atomic_rmw maximumf %half, %halves[%slot] : (f16, memref<3xf16>) -> f16
  }
  return
}
