// CASE: rand:21 negative:21 negative:21 rand:21 rand:21
func.func @atomic_kinds(%x: memref<?xi32>, %masked: memref<?xi32>, %least: memref<?xi32>,
                        %swapped: memref<?xi32>, %bytes: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %v = memref.load %x[%i] : memref<?xi32>
    %0 = memref.atomic_rmw andi %v, %masked[%i] : (i32, memref<?xi32>) -> i32
    %1 = memref.atomic_rmw minu %v, %least[%i] : (i32, memref<?xi32>) -> i32
    %own = memref.alloca() : memref<i32>
    memref.store %0, %own[] : memref<i32>
    %2 = memref.atomic_rmw addi %1, %own[] : (i32, memref<i32>) -> i32
    %sum = memref.load %own[] : memref<i32>
    %both = arith.xori %sum, %2 : i32
    %old = memref.atomic_rmw assign %both, %swapped[%i] : (i32, memref<?xi32>) -> i32
    %byte = arith.trunci %old : i32 to i8
    %3 = memref.atomic_rmw assign %byte, %bytes[%i] : (i8, memref<?xi8>) -> i8
    %4 = memref.generic_atomic_rmw %bytes[%i] : memref<?xi8> {
    ^update(%current: i8):
      %next = arith.subi %current, %3 : i8
      memref.atomic_yield %next : i8
    }
  }
  return
}
// LAUNCH: grid
