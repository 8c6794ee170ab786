// Each check guards something that would crash or never end.
!ints = memref<?xi32>
!local = memref<16xi32, #gpu.address_space<workgroup>>
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @gather(%keys: memref<?xi64>, %table: !ints, %out: !ints) kernel {
      %c0 = arith.constant 0 : index
      %i = gpu.global_id x
      %size = memref.dim %table, %c0 : !ints
      %bits = memref.load %keys[%i] : memref<?xi64>
      %key = arith.index_cast %bits : i64 to index
      %fits = arith.cmpi ult, %key, %size : index
      mr.check %fits, "gather.dsl:3:7: key {} at {} is not below {}"(%key, %i, %size)
      %value = memref.load %table[%key] : !ints
      memref.store %value, %out[%i] : !ints
      gpu.return
    }

    // Each work-item follows links until it is at 0, and counts them.
    gpu.func @walk(%links: !ints, %out: !ints) kernel {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %i = gpu.global_id x
      %size = memref.dim %links, %c0 : !ints
      %end:2 = scf.while (%at = %i, %steps = %zero) : (index, i32) -> (index, i32) {
        %goes = arith.cmpi ne, %at, %c0 : index
        scf.condition(%goes) %at, %steps : index, i32
      } do {
      ^bb0(%at: index, %steps: i32):
        %fits = arith.cmpi ult, %at, %size : index
        mr.check %fits, "link {}"(%at)
        %bits = memref.load %links[%at] : !ints
        %next = arith.index_cast %bits : i32 to index
        %more = arith.addi %steps, %one : i32
        scf.yield %next, %more : index, i32
      }
      memref.store %end#1, %out[%i] : !ints
      gpu.return
    }

    // The first work-item raises a flag, for which the others wait.
    gpu.func @wait(%signal: memref<i32>, %flag: memref<i32>) kernel {
      %c0 = arith.constant 0 : index
      %zero = arith.constant 0 : i32
      %i = gpu.thread_id x
      %isFirst = arith.cmpi eq, %i, %c0 : index
      scf.if %isFirst {
        %value = memref.load %signal[] : memref<i32>
        %isNonzero = arith.cmpi ne, %value, %zero : i32
        mr.check %isNonzero, "no signal"()
        %old = memref.atomic_rmw addi %value, %flag[] : (i32, memref<i32>) -> i32
      }
      scf.while : () -> () {
        %seen = memref.atomic_rmw addi %zero, %flag[] : (i32, memref<i32>) -> i32
        %waits = arith.cmpi eq, %seen, %zero : i32
        scf.condition(%waits)
      } do {
        scf.yield
      }
      gpu.return
    }

    // A group of 16 rotates its values by one place, as often as each work-item
    // reads from `counts`. All that are in bounds must read the same.
    gpu.func @rotate(%keys: !ints, %counts: !ints, %data: !ints)
        workgroup(%shared: !local) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c15 = arith.constant 15 : index
      %i = gpu.thread_id x
      %size = memref.dim %counts, %c0 : !ints
      %bits = memref.load %keys[%i] : !ints
      %key = arith.index_cast %bits : i32 to index
      %fits = arith.cmpi ult, %key, %size : index
      mr.check %fits, "count {}"(%key)
      %count = memref.load %counts[%key] : !ints
      %rounds = arith.index_cast %count : i32 to index
      %after = arith.addi %i, %c1 : index
      %neighbour = arith.andi %after, %c15 : index
      %first = memref.load %data[%i] : !ints
      %last = scf.for %round = %c0 to %rounds step %c1 iter_args(%value = %first) -> i32 {
        %zero = arith.constant 0 : i32
        %isValid = arith.cmpi sge, %value, %zero : i32
        mr.check %isValid, "negative in round {}"(%round)
        memref.store %value, %shared[%i] : !local
        gpu.barrier
        %next = memref.load %shared[%neighbour] : !local
        gpu.barrier
        scf.yield %next : i32
      }
      memref.store %last, %data[%i] : !ints
      gpu.return
    }

    // Halves all values, which must be positive, until the first of the
    // sub-group is 1.
    gpu.func @halve(%data: !ints) kernel {
      %zero = arith.constant 0 : i32
      %one = arith.constant 1 : i32
      %i = gpu.thread_id x
      %items = mr.subgroup_items : index
      %width = arith.index_cast %items : index to i32
      %first = memref.load %data[%i] : !ints
      %last = scf.while (%value = %first) : (i32) -> i32 {
        %isPositive = arith.cmpi sgt, %value, %zero : i32
        mr.check %isPositive, "item {} is not positive"(%i)
        %leader, %valid = gpu.shuffle idx %value, %zero, %width : i32
        %goes = arith.cmpi ne, %leader, %one : i32
        scf.condition(%goes) %value : i32
      } do {
      ^bb0(%value: i32):
        %half = arith.shrsi %value, %one : i32
        scf.yield %half : i32
      }
      memref.store %last, %data[%i] : !ints
      gpu.return
    }
  }

  // One launch checks the keys, and others then use them. `early` is complete
  // before the check.
  func.func @lookup(%keys: !ints, %table: !ints, %early: !ints {llvm.noalias}, %out: !ints {llvm.noalias}) -> i32 {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %n = memref.dim %keys, %c0 : !ints
    %size = memref.dim %table, %c0 : !ints
    %found = memref.alloc(%n) : !ints
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      memref.store %zero, %early[%i] : !ints
    }
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %bits = memref.load %keys[%i] : !ints
      %key = arith.index_cast %bits : i32 to index
      %fits = arith.cmpi ult, %key, %size : index
      mr.check %fits, "lookup.dsl:5:9: key {}"(%key)
    }
    scf.parallel (%i) = (%c0) to (%n) step (%c1) {
      %bits = memref.load %keys[%i] : !ints
      %key = arith.index_cast %bits : i32 to index
      %value = memref.load %table[%key] : !ints
      memref.store %value, %found[%i] : !ints
    }
    %total = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> i32 {
      %value = memref.load %found[%i] : !ints
      memref.store %value, %out[%i] : !ints
      scf.reduce(%value : i32) {
      ^bb0(%a: i32, %b: i32):
        %sum = arith.addi %a, %b : i32
        scf.reduce.return %sum : i32
      }
    }
    memref.dealloc %found : !ints
    return %total : i32
  }

  // The divisor is a device value, and the check of the length a host value.
  func.func @divide(%divisor: memref<i32>, %data: !ints, %length: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %hasWork = arith.cmpi sgt, %length, %c0 : index
    scf.if %hasWork {
      %isLong = arith.cmpi sgt, %length, %c1 : index
      mr.check %isLong, "length {}"(%length)
    }
    %d = memref.load %divisor[] : memref<i32>
    %isNonzero = arith.cmpi ne, %d, %zero : i32
    mr.check %isNonzero, "zero divisor"()
    scf.parallel (%i) = (%c0) to (%length) step (%c1) {
      %value = memref.load %data[%i] : !ints
      %quotient = arith.divui %value, %d : i32
      memref.store %quotient, %data[%i] : !ints
    }
    return
  }

  // Only the check ends the loop of launches in good time.
  func.func @count_down(%data: !ints, %rounds: index) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %n = memref.dim %data, %c0 : !ints
    scf.for %round = %c0 to %rounds step %c1 {
      scf.parallel (%i) = (%c0) to (%n) step (%c1) {
        %value = memref.load %data[%i] : !ints
        %isLeft = arith.cmpi sgt, %value, %zero : i32
        mr.check %isLeft, "empty in round {}"(%round)
        %less = arith.subi %value, %one : i32
        memref.store %less, %data[%i] : !ints
      }
    }
    return
  }
}
