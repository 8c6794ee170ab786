// A host function launches kernels of two modules, which share a name that is
// no identifier, round a planned launch and a value that the device made.

// RUN: ir-run %s --device=cpu --check --stats -- iota:24 | FileCheck %s
// RUN: ir-run %s --device=vulkan --check --stats -- iota:24 | FileCheck %s
// CHECK: arg0: i32[24] = [283, 282, 281,
// CHECK: "dispatches": 3,

// RUN: ir-compile %s --target=vulkan --emit=asm | FileCheck %s --check-prefix=NAMES
// NAMES-DAG: OpEntryPoint GLCompute {{.*}} "k2_step"
// NAMES-DAG: OpEntryPoint GLCompute {{.*}} "k2_step_"

module attributes {gpu.container_module} {
  gpu.module @reversing {
    gpu.func @"2.step"(%x: memref<?xi32>) workgroup(%tile: memref<8xi32, #gpu.address_space<workgroup>>) kernel {
      %c7 = arith.constant 7 : index
      %local = gpu.thread_id x
      %i = gpu.global_id x
      %v = memref.load %x[%i] : memref<?xi32>
      memref.store %v, %tile[%local] : memref<8xi32, #gpu.address_space<workgroup>>
      gpu.barrier
      %other = arith.subi %c7, %local : index
      %w = memref.load %tile[%other] : memref<8xi32, #gpu.address_space<workgroup>>
      memref.store %w, %x[%i] : memref<?xi32>
      gpu.return
    }
  }

  gpu.module @adding {
    gpu.func @"2.step"(%amount: i32, %x: memref<?xi32>) kernel {
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %item = gpu.global_id x
      %first = arith.muli %item, %c4 : index
      %end = arith.addi %first, %c4 : index
      scf.parallel (%i) = (%first) to (%end) step (%c1) {
        %v = memref.load %x[%i] : memref<?xi32>
        %sum = arith.addi %v, %amount : i32
        memref.store %sum, %x[%i] : memref<?xi32>
      } {mr.vectorize = 4}
      gpu.return
    }
  }

  func.func @main(%x: memref<?xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c8 = arith.constant 8 : index
    %zero = arith.constant 0 : i32
    %n = memref.dim %x, %c0 : memref<?xi32>
    %groups = arith.divui %n, %c8 : index
    gpu.launch_func @reversing::@"2.step" blocks in (%groups, %c1, %c1) threads in (%c8, %c1, %c1)
        args(%x : memref<?xi32>)
    %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i32 {
      %v = memref.load %x[%i] : memref<?xi32>
      scf.reduce(%v : i32) {
      ^add(%a: i32, %b: i32):
        %c = arith.addi %a, %b : i32
        scf.reduce.return %c : i32
      }
    }
    gpu.launch_func @adding::@"2.step" blocks in (%groups, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%total : i32, %x : memref<?xi32>)
    return
  }
}
