// Local memory, barriers and atomics. $T stands for an element type, and $ADD
// for its kind of atomic add.
!local = memref<128xi32, #gpu.address_space<workgroup>>
!counter = memref<1x$T, #gpu.address_space<workgroup>>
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

  // Each work-item takes one value from its mirror image, and one from its
  // right-hand neighbour.
  gpu.func @two_locals(%mirrored: memref<?x?xi32>, %rotated: memref<?x?xi32>)
      workgroup(%a: !local, %b: !local) kernel {
    %c1 = arith.constant 1 : index
    %item = func.call @flat_id() : () -> index
    %group = gpu.block_id x
    %items = memref.dim %mirrored, %c1 : memref<?x?xi32>
    %for_a = memref.load %mirrored[%group, %item] : memref<?x?xi32>
    %for_b = memref.load %rotated[%group, %item] : memref<?x?xi32>
    memref.store %for_a, %a[%item] : !local
    memref.store %for_b, %b[%item] : !local
    gpu.barrier
    %next = arith.addi %item, %c1 : index
    %mirror = arith.subi %items, %next : index
    %neighbour = arith.remui %next, %items : index
    %from_a = memref.load %a[%mirror] : !local
    %from_b = memref.load %b[%neighbour] : !local
    memref.store %from_a, %mirrored[%group, %item] : memref<?x?xi32>
    memref.store %from_b, %rotated[%group, %item] : memref<?x?xi32>
    gpu.return
  }

  // Rotates each row in place, in global memory.
  gpu.func @rotate(%rows: memref<?x?xi32>, %steps: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %item = func.call @flat_id() : () -> index
    %group = gpu.block_id x
    %items = memref.dim %rows, %c1 : memref<?x?xi32>
    %next = arith.addi %item, %c1 : index
    %neighbour = arith.remui %next, %items : index
    scf.for %step = %c0 to %steps step %c1 {
      %value = memref.load %rows[%group, %neighbour] : memref<?x?xi32>
      gpu.barrier
      memref.store %value, %rows[%group, %item] : memref<?x?xi32>
      gpu.barrier
    }
    gpu.return
  }

  gpu.func @take_tickets(%counter: memref<1x$T>, %one: $T, %tickets: memref<?x$T>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %ticket = memref.atomic_rmw $ADD %one, %counter[%c0] : ($T, memref<1x$T>) -> $T
    memref.store %ticket, %tickets[%i] : memref<?x$T>
    gpu.return
  }

  gpu.func @take_local_tickets(%zero: $T, %one: $T, %tickets: memref<?x$T>)
      workgroup(%counter: !counter) kernel {
    %c0 = arith.constant 0 : index
    %item = gpu.thread_id x
    %is_first = arith.cmpi eq, %item, %c0 : index
    scf.if %is_first {
      memref.store %zero, %counter[%c0] : !counter
    }
    gpu.barrier
    %ticket = memref.atomic_rmw $ADD %one, %counter[%c0] : ($T, !counter) -> $T
    %i = gpu.global_id x
    memref.store %ticket, %tickets[%i] : memref<?x$T>
    gpu.return
  }

  // Each work-item offers its bid for the cell, and keeps what it saw there.
  gpu.func @claim(%cell: memref<1x$T>, %expected: $T, %bids: memref<?x$T>) kernel {
    %c0 = arith.constant 0 : index
    %i = gpu.global_id x
    %bid = memref.load %bids[%i] : memref<?x$T>
    %seen = mr.compare_and_swap %cell[%c0], %expected, %bid : memref<1x$T>
    memref.store %seen, %bids[%i] : memref<?x$T>
    gpu.return
  }

  // Some of AMD's chips have these two atomics only for coarse-grained memory.
  gpu.func @add_and_mark(%sum: memref<1xf64>, %marks: memref<1xi32>) kernel {
    %c0 = arith.constant 0 : index
    %one = arith.constant 1.0 : f64
    %first = arith.constant 1 : i32
    %i = gpu.global_id x
    %position = arith.index_cast %i : index to i32
    %mark = arith.shli %first, %position : i32
    %0 = memref.atomic_rmw addf %one, %sum[%c0] : (f64, memref<1xf64>) -> f64
    %1 = memref.atomic_rmw ori %mark, %marks[%c0] : (i32, memref<1xi32>) -> i32
    gpu.return
  }
}
