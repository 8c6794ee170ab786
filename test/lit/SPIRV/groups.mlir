// RUN: ir-run %s --device=vulkan --check --entry=scan -- rand:72 zeros:72 zeros:2
// RUN: ir-compile %s --target=vulkan --emit=asm --entry=scanGroup | FileCheck %s

// The launch chooses the group's size, which is one row to the device.
// CHECK-DAG: OpDecorate %group_items SpecId 3
// CHECK-DAG: OpDecorate %group_size BuiltIn WorkgroupSize
// CHECK-DAG: OpMemberDecorate %{{.*}} 0 Coherent
// CHECK:     %group_size = OpSpecConstantComposite %v3uint %group_items %one %one
// CHECK:     OpControlBarrier

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // A prefix sum that swaps two local arrays, in a group of three dimensions.
    gpu.func @scanGroup(%in: memref<72xi32>, %out: memref<72xi32>, %counts: memref<2xf32>)
        workgroup(%a: memref<36xi32, #gpu.address_space<workgroup>>,
                  %b: memref<36xi32, #gpu.address_space<workgroup>>,
                  %count: memref<f32, #gpu.address_space<workgroup>>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c6 = arith.constant 6 : index
      %c36 = arith.constant 36 : index
      %zero = arith.constant 0.0 : f32
      %one = arith.constant 1.0 : f32
      %x = gpu.thread_id x
      %y = gpu.thread_id y
      %z = gpu.thread_id z
      %width = gpu.block_dim x
      %height = gpu.block_dim y
      %group = gpu.block_id y
      %above = arith.muli %z, %height : index
      %row = arith.addi %above, %y : index
      %before = arith.muli %row, %width : index
      %i = arith.addi %before, %x : index
      %first = arith.muli %group, %c36 : index
      %at = arith.addi %first, %i : index
      %value = memref.load %in[%at] : memref<72xi32>
      memref.store %value, %a[%i] : memref<36xi32, #gpu.address_space<workgroup>>
      %leads = arith.cmpi eq, %i, %c0 : index
      scf.if %leads {
        memref.store %zero, %count[] : memref<f32, #gpu.address_space<workgroup>>
      }
      gpu.barrier
      %old = memref.atomic_rmw addf %one, %count[]
          : (f32, memref<f32, #gpu.address_space<workgroup>>) -> f32
      %r:2 = scf.for %k = %c0 to %c6 step %c1 iter_args(%from = %a, %to = %b)
          -> (memref<36xi32, #gpu.address_space<workgroup>>,
              memref<36xi32, #gpu.address_space<workgroup>>) {
        %distance = arith.shli %c1, %k : index
        %own = memref.load %from[%i] : memref<36xi32, #gpu.address_space<workgroup>>
        %reaches = arith.cmpi uge, %i, %distance : index
        %sum = scf.if %reaches -> i32 {
          %j = arith.subi %i, %distance : index
          %other = memref.load %from[%j] : memref<36xi32, #gpu.address_space<workgroup>>
          %both = arith.addi %own, %other : i32
          scf.yield %both : i32
        } else {
          scf.yield %own : i32
        }
        memref.store %sum, %to[%i] : memref<36xi32, #gpu.address_space<workgroup>>
        gpu.barrier
        scf.yield %to, %from : memref<36xi32, #gpu.address_space<workgroup>>,
                               memref<36xi32, #gpu.address_space<workgroup>>
      }
      %result = memref.load %r#0[%i] : memref<36xi32, #gpu.address_space<workgroup>>
      memref.store %result, %out[%at] : memref<72xi32>
      scf.if %leads {
        %total = memref.load %count[] : memref<f32, #gpu.address_space<workgroup>>
        memref.store %total, %counts[%group] : memref<2xf32>
      }
      gpu.return
    }
  }

  func.func @scan(%in: memref<72xi32>, %out: memref<72xi32>, %counts: memref<2xf32>) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c6 = arith.constant 6 : index
    gpu.launch_func @kernels::@scanGroup blocks in (%c1, %c2, %c1) threads in (%c3, %c6, %c2)
        args(%in : memref<72xi32>, %out : memref<72xi32>, %counts : memref<2xf32>)
    return
  }
}
