// A host function that launches hand-scheduled kernels: it doubles the data
// into a temporary, and then reverses each group's part back into the data.
!local = memref<128xi32, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @double(%in: memref<?xi32>, %out: memref<?xi32>) kernel {
      %i = gpu.global_id x
      %value = memref.load %in[%i] : memref<?xi32>
      %doubled = arith.addi %value, %value : i32
      memref.store %doubled, %out[%i] : memref<?xi32>
      gpu.return
    }

    gpu.func @reverse(%in: memref<?xi32>, %out: memref<?xi32>)
        workgroup(%shared: !local) kernel {
      %c1 = arith.constant 1 : index
      %i = gpu.global_id x
      %item = gpu.thread_id x
      %items = gpu.block_dim x
      %value = memref.load %in[%i] : memref<?xi32>
      memref.store %value, %shared[%item] : !local
      gpu.barrier
      %last = arith.subi %items, %c1 : index
      %mirror = arith.subi %last, %item : index
      %mirrored = memref.load %shared[%mirror] : !local
      memref.store %mirrored, %out[%i] : memref<?xi32>
      gpu.return
    }
  }

  func.func @double_and_reverse(%data: memref<?xi32>, %groups: index, %items: index) -> index {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %size = memref.dim %data, %c0 : memref<?xi32>
    %doubled = memref.alloc(%size) : memref<?xi32>
    gpu.launch_func @kernels::@double blocks in (%groups, %c1, %c1) threads in (%items, %c1, %c1)
        args(%data : memref<?xi32>, %doubled : memref<?xi32>)
    gpu.launch_func @kernels::@reverse blocks in (%groups, %c1, %c1) threads in (%items, %c1, %c1)
        args(%doubled : memref<?xi32>, %data : memref<?xi32>)
    memref.dealloc %doubled : memref<?xi32>
    %total = arith.muli %groups, %items : index
    return %total : index
  }

  func.func @double_in_place(%data: memref<?xi32>, %items: index) {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@double blocks in (%c1, %c1, %c1) threads in (%items, %c1, %c1)
        args(%data : memref<?xi32>, %data : memref<?xi32>)
    return
  }
}
