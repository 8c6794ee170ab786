// Sub-group queries, shuffles and barriers. $T stands for an element type.
!local = memref<256xi32, #gpu.address_space<workgroup>>
gpu.module @kernels {
  func.func private @flat_id() -> index {
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %z = gpu.thread_id z
    %width = gpu.block_dim x
    %height = gpu.block_dim y
    %plane = arith.muli %z, %height : index
    %row = arith.addi %plane, %y : index
    %first = arith.muli %row, %width : index
    %item = arith.addi %first, %x : index
    return %item : index
  }

  // Asks twice, with a barrier between.
  gpu.func @places(%out: memref<?x?x7xindex>) kernel {
    %item = func.call @flat_id() : () -> index
    %group = gpu.block_id x
    %subgroup = gpu.subgroup_id : index
    %lane = gpu.lane_id
    %width = gpu.subgroup_size : index
    %count = gpu.num_subgroups : index
    %items = mr.subgroup_items : index
    gpu.barrier
    %subgroup_again = gpu.subgroup_id : index
    %lane_again = gpu.lane_id
    %c0 = arith.constant 0 : index
    memref.store %subgroup, %out[%group, %item, %c0] : memref<?x?x7xindex>
    %c1 = arith.constant 1 : index
    memref.store %lane, %out[%group, %item, %c1] : memref<?x?x7xindex>
    %c2 = arith.constant 2 : index
    memref.store %width, %out[%group, %item, %c2] : memref<?x?x7xindex>
    %c3 = arith.constant 3 : index
    memref.store %count, %out[%group, %item, %c3] : memref<?x?x7xindex>
    %c4 = arith.constant 4 : index
    memref.store %items, %out[%group, %item, %c4] : memref<?x?x7xindex>
    %c5 = arith.constant 5 : index
    memref.store %subgroup_again, %out[%group, %item, %c5] : memref<?x?x7xindex>
    %c6 = arith.constant 6 : index
    memref.store %lane_again, %out[%group, %item, %c6] : memref<?x?x7xindex>
    gpu.return
  }

  // The arrays are indexed by sub-group and lane.
  gpu.func @shuffle(%in: memref<?x?x$T>, %sources: memref<?xi32>, %offset: i32,
                    %out: memref<4x?x?x$T>) kernel {
    %subgroup = gpu.subgroup_id : index
    %lane = gpu.lane_id
    %size = gpu.subgroup_size : index
    %width = arith.index_cast %size : index to i32
    %value = memref.load %in[%subgroup, %lane] : memref<?x?x$T>
    %source = memref.load %sources[%lane] : memref<?xi32>
    %c0 = arith.constant 0 : index
    %idx:2 = gpu.shuffle idx %value, %source, %width : $T
    memref.store %idx#0, %out[%c0, %subgroup, %lane] : memref<4x?x?x$T>
    %c1 = arith.constant 1 : index
    %xor:2 = gpu.shuffle xor %value, %offset, %width : $T
    memref.store %xor#0, %out[%c1, %subgroup, %lane] : memref<4x?x?x$T>
    %c2 = arith.constant 2 : index
    %up:2 = gpu.shuffle up %value, %offset, %width : $T
    memref.store %up#0, %out[%c2, %subgroup, %lane] : memref<4x?x?x$T>
    %c3 = arith.constant 3 : index
    %down:2 = gpu.shuffle down %value, %offset, %width : $T
    memref.store %down#0, %out[%c3, %subgroup, %lane] : memref<4x?x?x$T>
    gpu.return
  }

  // Rotates each sub-group's row by two: once through local memory, and once
  // through global memory.
  gpu.func @exchange(%rows: memref<?x?xi32>) workgroup(%shared: !local) kernel {
    %c1 = arith.constant 1 : index
    %subgroup = gpu.subgroup_id : index
    %lane = gpu.lane_id
    %width = gpu.subgroup_size : index
    %items = mr.subgroup_items : index
    %next = arith.addi %lane, %c1 : index
    %neighbour = arith.remui %next, %items : index
    %first = arith.muli %subgroup, %width : index
    %own_slot = arith.addi %first, %lane : index
    %neighbour_slot = arith.addi %first, %neighbour : index

    %value = memref.load %rows[%subgroup, %lane] : memref<?x?xi32>
    memref.store %value, %shared[%own_slot] : !local
    mr.subgroup_barrier
    %once = memref.load %shared[%neighbour_slot] : !local
    memref.store %once, %rows[%subgroup, %lane] : memref<?x?xi32>
    mr.subgroup_barrier
    %twice = memref.load %rows[%subgroup, %neighbour] : memref<?x?xi32>
    mr.subgroup_barrier
    memref.store %twice, %rows[%subgroup, %lane] : memref<?x?xi32>
    gpu.return
  }
}
