// No name of a kernel collides with one that LLVM, an assembler or another kernel has.

// RUN: ir-compile %s --target=sm_90 -o %t.ptx
// RUN: FileCheck %s --input-file=%t.ptx
// RUN: %if ptxas %{ ptxas -arch=sm_90 %t.ptx -o %t.cubin %}
// CHECK: .entry mr_WARP_SZ(

// RUN: ir-compile %s --target=gfx942 | llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=gfx942 -filetype=obj -o %t.o
// RUN: gpu-sim ir-run %s --device=cuda --check -- zeros:1
// RUN: gpu-sim ir-run %s --device=hip --check -- zeros:1

!local = memref<1xi32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
gpu.module @m {
  func.func private @count(%total: memref<1xi32>, %local: !local) {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1 : i32
    memref.store %one, %local[%c0] : !local
    gpu.barrier
    %step = memref.load %local[%c0] : !local
    %old = memref.atomic_rmw addi %step, %total[%c0] : (i32, memref<1xi32>) -> i32
    return
  }
  gpu.func @WARP_SZ(%total: memref<1xi32>) workgroup(%local: !local) kernel {
    func.call @count(%total, %local) : (memref<1xi32>, !local) -> ()
    gpu.return
  }
  gpu.func @llvm(%total: memref<1xi32>) workgroup(%local: !local) kernel {
    func.call @count(%total, %local) : (memref<1xi32>, !local) -> ()
    gpu.return
  }
  gpu.func @function_name(%total: memref<1xi32>) workgroup(%local: !local) kernel {
    func.call @count(%total, %local) : (memref<1xi32>, !local) -> ()
    gpu.return
  }
  gpu.func @memcpy(%total: memref<1xi32>) workgroup(%local: !local) kernel {
    func.call @count(%total, %local) : (memref<1xi32>, !local) -> ()
    gpu.return
  }
  gpu.func @vcc(%total: memref<1xi32>) workgroup(%local: !local) kernel {
    func.call @count(%total, %local) : (memref<1xi32>, !local) -> ()
    gpu.return
  }
  gpu.func @k(%total: memref<1xi32>) workgroup(%local: !local) kernel {
    func.call @count(%total, %local) : (memref<1xi32>, !local) -> ()
    gpu.return
  }
  gpu.func @k_param_0(%total: memref<1xi32>) workgroup(%local: !local) kernel {
    func.call @count(%total, %local) : (memref<1xi32>, !local) -> ()
    gpu.return
  }
  gpu.func @"größe $1"(%total: memref<1xi32>) workgroup(%local: !local) kernel {
    func.call @count(%total, %local) : (memref<1xi32>, !local) -> ()
    gpu.return
  }
}

func.func @all(%total: memref<1xi32>) {
  %1 = arith.constant 1 : index
  gpu.launch_func @m::@WARP_SZ blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%total : memref<1xi32>)
  gpu.launch_func @m::@llvm blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%total : memref<1xi32>)
  gpu.launch_func @m::@function_name blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%total : memref<1xi32>)
  gpu.launch_func @m::@memcpy blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%total : memref<1xi32>)
  gpu.launch_func @m::@vcc blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%total : memref<1xi32>)
  gpu.launch_func @m::@k blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%total : memref<1xi32>)
  gpu.launch_func @m::@k_param_0 blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%total : memref<1xi32>)
  gpu.launch_func @m::@"größe $1" blocks in (%1, %1, %1) threads in (%1, %1, %1) args(%total : memref<1xi32>)
  return
}
}
