// What a work-item knows of its place.
gpu.module @kernels {
  gpu.func @queries(%out: memref<?x?x?x15xindex>) kernel {
    %local_x = gpu.thread_id x
    %local_y = gpu.thread_id y
    %local_z = gpu.thread_id z
    %group_x = gpu.block_id x
    %group_y = gpu.block_id y
    %group_z = gpu.block_id z
    %size_x = gpu.block_dim x
    %size_y = gpu.block_dim y
    %size_z = gpu.block_dim z
    %count_x = gpu.grid_dim x
    %count_y = gpu.grid_dim y
    %count_z = gpu.grid_dim z
    %global_x = gpu.global_id x
    %global_y = gpu.global_id y
    %global_z = gpu.global_id z
    %first_x = arith.muli %group_x, %size_x : index
    %x = arith.addi %first_x, %local_x : index
    %first_y = arith.muli %group_y, %size_y : index
    %y = arith.addi %first_y, %local_y : index
    %first_z = arith.muli %group_z, %size_z : index
    %z = arith.addi %first_z, %local_z : index
    %c0 = arith.constant 0 : index
    memref.store %local_x, %out[%z, %y, %x, %c0] : memref<?x?x?x15xindex>
    %c1 = arith.constant 1 : index
    memref.store %local_y, %out[%z, %y, %x, %c1] : memref<?x?x?x15xindex>
    %c2 = arith.constant 2 : index
    memref.store %local_z, %out[%z, %y, %x, %c2] : memref<?x?x?x15xindex>
    %c3 = arith.constant 3 : index
    memref.store %group_x, %out[%z, %y, %x, %c3] : memref<?x?x?x15xindex>
    %c4 = arith.constant 4 : index
    memref.store %group_y, %out[%z, %y, %x, %c4] : memref<?x?x?x15xindex>
    %c5 = arith.constant 5 : index
    memref.store %group_z, %out[%z, %y, %x, %c5] : memref<?x?x?x15xindex>
    %c6 = arith.constant 6 : index
    memref.store %size_x, %out[%z, %y, %x, %c6] : memref<?x?x?x15xindex>
    %c7 = arith.constant 7 : index
    memref.store %size_y, %out[%z, %y, %x, %c7] : memref<?x?x?x15xindex>
    %c8 = arith.constant 8 : index
    memref.store %size_z, %out[%z, %y, %x, %c8] : memref<?x?x?x15xindex>
    %c9 = arith.constant 9 : index
    memref.store %count_x, %out[%z, %y, %x, %c9] : memref<?x?x?x15xindex>
    %c10 = arith.constant 10 : index
    memref.store %count_y, %out[%z, %y, %x, %c10] : memref<?x?x?x15xindex>
    %c11 = arith.constant 11 : index
    memref.store %count_z, %out[%z, %y, %x, %c11] : memref<?x?x?x15xindex>
    %c12 = arith.constant 12 : index
    memref.store %global_x, %out[%z, %y, %x, %c12] : memref<?x?x?x15xindex>
    %c13 = arith.constant 13 : index
    memref.store %global_y, %out[%z, %y, %x, %c13] : memref<?x?x?x15xindex>
    %c14 = arith.constant 14 : index
    memref.store %global_z, %out[%z, %y, %x, %c14] : memref<?x?x?x15xindex>
    gpu.return
  }

  gpu.func @fixed_size(%visits: memref<?x?x?xi32>) kernel
      attributes {known_block_size = array<i32: 4, 3, 2>} {
    %one = arith.constant 1 : i32
    %x = gpu.global_id x
    %y = gpu.global_id y
    %z = gpu.global_id z
    %old = memref.load %visits[%z, %y, %x] : memref<?x?x?xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %visits[%z, %y, %x] : memref<?x?x?xi32>
    gpu.return
  }

  gpu.func @narrow(%locals: memref<?xi32>, %globals: memref<?xi32>) kernel {
    %local = gpu.thread_id x
    %global = gpu.global_id x
    %local_byte = arith.index_cast %local : index to i8
    %global_byte = arith.index_cast %global : index to i8
    %local_word = arith.extsi %local_byte : i8 to i32
    %global_word = arith.extui %global_byte : i8 to i32
    memref.store %local_word, %locals[%global] : memref<?xi32>
    memref.store %global_word, %globals[%global] : memref<?xi32>
    gpu.return
  }
}
