// DEFINE: %{entry} =
// DEFINE: %{arguments} =
// DEFINE: %{run} = ir-run %s --entry=%{entry} --check
// DEFINE: %{all} = rm -f %t && %{run} --device=vulkan -- %{arguments} \
// DEFINE:   && gpu-sim %{run} --device=hip -- %{arguments} \
// DEFINE:   && env GPU_SIM_COUNTS=%t gpu-sim %{run} --device=cuda -- %{arguments}

// REDEFINE: %{entry} = any_size
// REDEFINE: %{arguments} = rand:50001 rand:100
// RUN: %{all} && %counts %t 'local_atomics == 50001' 'global_atomics <= 100 * groups'
// REDEFINE: %{arguments} = rand:0 rand:0
// RUN: gpu-sim %{run} --device=cuda -- %{arguments}

// A table that does not fit is updated in place.
// REDEFINE: %{arguments} = rand:5001 rand:5000
// RUN: %{all} && %counts %t 'local_atomics == 0' 'global_atomics == 5001'
func.func @any_size(%keys: memref<?xi32>, %bins: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %keys, %c0 : memref<?xi32>
  %size = memref.dim %bins, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %key = memref.load %keys[%i] : memref<?xi32>
    %wide = arith.index_castui %key : i32 to index
    %bin = arith.remui %wide, %size : index
    %old = memref.load %bins[%bin] : memref<?xi32>
    %new = arith.addi %old, %key : i32
    memref.store %new, %bins[%bin] : memref<?xi32>
  }
  return
}

// Two tables of two kinds, one with two dimensions, beside a reduction.
// REDEFINE: %{entry} = two_tables
// REDEFINE: %{arguments} = rand:20003 rand:4x7 rand:16
// RUN: %{all} && %counts %t 'local_atomics == 2 * 20003' 'global_atomics <= 44 * groups'
func.func @two_tables(%keys: memref<?xi32>, %least: memref<4x7xi32>, %bits: memref<16xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c7 = arith.constant 7 : index
  %c16 = arith.constant 16 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %keys, %c0 : memref<?xi32>
  %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i32 {
    %key = memref.load %keys[%i] : memref<?xi32>
    %wide = arith.index_castui %key : i32 to index
    %y = arith.remui %wide, %c4 : index
    %x = arith.remui %wide, %c7 : index
    %k = arith.remui %wide, %c16 : index
    %0 = memref.atomic_rmw mins %key, %least[%y, %x] : (i32, memref<4x7xi32>) -> i32
    %1 = memref.atomic_rmw xori %key, %bits[%k] : (i32, memref<16xi32>) -> i32
    scf.reduce(%key : i32) {
    ^bb0(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }
  }
  return %total : i32
}

// An atomic whose result is used needs the table itself.
// RUN: ir-compile %s --entry=tickets --target=sm_90 | not grep atom.shared
func.func @tickets(%keys: memref<?xi8>, %counts: memref<256xi32>, %tickets: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %n = memref.dim %keys, %c0 : memref<?xi8>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %key = memref.load %keys[%i] : memref<?xi8>
    %bin = arith.index_castui %key : i8 to index
    %ticket = memref.atomic_rmw addi %one, %counts[%bin] : (i32, memref<256xi32>) -> i32
    memref.store %ticket, %tickets[%i] : memref<?xi32>
  }
  return
}
