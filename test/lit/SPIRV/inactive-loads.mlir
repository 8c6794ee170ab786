// lavapipe 26.2 loads from an address that all work-items share even if none of
// them is active. Here that address is far outside the array.

// RUN: ir-run %s --device=vulkan --entry=empty_loop -- 4000000000 iota:4 zeros:4 | FileCheck %s
// RUN: ir-run %s --device=vulkan --check --entry=one_item -- 4000000000 iota:4
// RUN: ir-run %s --device=vulkan --entry=local -- 400000000 iota:4 zeros:4 | FileCheck %s

// Older drivers pass those anyway, so this checks that the address depends on
// the work-item.
// RUN: ir-compile %s --target=vulkan --entry=one_item | FileCheck %s --check-prefix=ASM
// ASM: %[[ITEM:.*]] = OpLoad %uint %LocalInvocationIndex
// ASM: %[[WORD:.*]] = OpBitwiseAnd %uint %{{.*}} %[[ITEM]]
// ASM: %[[ZERO:.*]] = OpUConvert %ulong %[[WORD]]
// ASM: %[[BASE:.*]] = OpIAdd %ulong %{{.*}} %[[ZERO]]
// ASM: OpSelectionMerge
// ASM: %[[ADDRESS:.*]] = OpIAdd %ulong %[[BASE]]
// ASM: OpConvertUToPtr %{{.*}} %[[ADDRESS]]

// CHECK: arg2{{.*}}[0, 0, 0, 0]
module attributes {gpu.container_module} {
func.func @empty_loop(%k: index, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %x, %c0 : memref<?xf32>
  %n = memref.dim %y, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.for %j = %k to %m step %c1 {
      %v = memref.load %x[%j] : memref<?xf32>
      %o = memref.load %y[%i] : memref<?xf32>
      %s = arith.addf %o, %v : f32
      memref.store %s, %y[%i] : memref<?xf32>
    }
  }
  return
}

func.func @one_item(%k: index, %x: memref<4xi32>) -> i32 {
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7 : i32
  %inside = arith.cmpi ult, %k, %c4 : index
  %r = scf.if %inside -> i32 {
    %v = memref.load %x[%k] : memref<4xi32>
    %square = arith.muli %v, %v : i32
    scf.yield %square : i32
  } else {
    scf.yield %seven : i32
  }
  return %r : i32
}

func.func @local(%k: index, %x: memref<4xf32>, %y: memref<4xf32>) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch_func @kernels::@copy blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
      args(%k : index, %x : memref<4xf32>, %y : memref<4xf32>)
  return
}

gpu.module @kernels {
  gpu.func @copy(%k: index, %x: memref<4xf32>, %y: memref<4xf32>)
      workgroup(%shared: memref<4xf32, #gpu.address_space<workgroup>>) kernel {
    %c4 = arith.constant 4 : index
    %i = gpu.thread_id x
    %mine = memref.load %x[%i] : memref<4xf32>
    memref.store %mine, %shared[%i] : memref<4xf32, #gpu.address_space<workgroup>>
    gpu.barrier
    %c1 = arith.constant 1 : index
    scf.for %j = %k to %c4 step %c1 {
      %v = memref.load %shared[%j] : memref<4xf32, #gpu.address_space<workgroup>>
      %old = memref.load %y[%i] : memref<4xf32>
      %sum = arith.addf %old, %v : f32
      memref.store %sum, %y[%i] : memref<4xf32>
    }
    gpu.return
  }
}
}
