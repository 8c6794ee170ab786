// Scalars, buffers and views. $T stands for an element type.
gpu.module @kernels {
  gpu.func @add(%in: memref<?xi32>, %out: memref<?xi32>, %addend: i32) kernel {
    %i = gpu.global_id x
    %value = memref.load %in[%i] : memref<?xi32>
    %sum = arith.addi %value, %addend : i32
    memref.store %sum, %out[%i] : memref<?xi32>
    gpu.return
  }

  // Even work-items copy an element, and odd ones store the scalar.
  gpu.func @interleave(%scalar: $T, %in: memref<?x$T>, %out: memref<?x$T>) kernel {
    %i = gpu.global_id x
    %is_odd = arith.index_cast %i : index to i1
    %element = memref.load %in[%i] : memref<?x$T>
    %value = arith.select %is_odd, %scalar, %element : $T
    memref.store %value, %out[%i] : memref<?x$T>
    gpu.return
  }

  gpu.func @negate_view(%view: memref<?x?xi32, strided<[?, ?], offset: ?>>) kernel {
    %zero = arith.constant 0 : i32
    %x = gpu.global_id x
    %y = gpu.global_id y
    %value = memref.load %view[%y, %x] : memref<?x?xi32, strided<[?, ?], offset: ?>>
    %negated = arith.subi %zero, %value : i32
    memref.store %negated, %view[%y, %x] : memref<?x?xi32, strided<[?, ?], offset: ?>>
    gpu.return
  }

  // Steps a generator, which no compiler turns into a closed form.
  gpu.func @long_loop(%state: memref<?xi32>, %steps: index) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %factor = arith.constant 1664525 : i32
    %i = gpu.global_id x
    %first = memref.load %state[%i] : memref<?xi32>
    %last = scf.for %step = %c0 to %steps step %c1 iter_args(%value = %first) -> i32 {
      %product = arith.muli %value, %factor : i32
      %number = arith.index_cast %step : index to i32
      %next = arith.xori %product, %number : i32
      scf.yield %next : i32
    }
    memref.store %last, %state[%i] : memref<?xi32>
    gpu.return
  }

  // More bytes of arguments than Vulkan can push.
  gpu.func @many_scalars(%out: memref<20xi64>,
      %a0: i32, %a1: i64, %a2: i32, %a3: i64,
      %a4: i32, %a5: i64, %a6: i32, %a7: i64,
      %a8: i32, %a9: i64, %a10: i32, %a11: i64,
      %a12: i32, %a13: i64, %a14: i32, %a15: i64,
      %a16: i32, %a17: i64, %a18: i32, %a19: i64) kernel {
    %w0 = arith.extsi %a0 : i32 to i64
    affine.store %w0, %out[0] : memref<20xi64>
    affine.store %a1, %out[1] : memref<20xi64>
    %w2 = arith.extsi %a2 : i32 to i64
    affine.store %w2, %out[2] : memref<20xi64>
    affine.store %a3, %out[3] : memref<20xi64>
    %w4 = arith.extsi %a4 : i32 to i64
    affine.store %w4, %out[4] : memref<20xi64>
    affine.store %a5, %out[5] : memref<20xi64>
    %w6 = arith.extsi %a6 : i32 to i64
    affine.store %w6, %out[6] : memref<20xi64>
    affine.store %a7, %out[7] : memref<20xi64>
    %w8 = arith.extsi %a8 : i32 to i64
    affine.store %w8, %out[8] : memref<20xi64>
    affine.store %a9, %out[9] : memref<20xi64>
    %w10 = arith.extsi %a10 : i32 to i64
    affine.store %w10, %out[10] : memref<20xi64>
    affine.store %a11, %out[11] : memref<20xi64>
    %w12 = arith.extsi %a12 : i32 to i64
    affine.store %w12, %out[12] : memref<20xi64>
    affine.store %a13, %out[13] : memref<20xi64>
    %w14 = arith.extsi %a14 : i32 to i64
    affine.store %w14, %out[14] : memref<20xi64>
    affine.store %a15, %out[15] : memref<20xi64>
    %w16 = arith.extsi %a16 : i32 to i64
    affine.store %w16, %out[16] : memref<20xi64>
    affine.store %a17, %out[17] : memref<20xi64>
    %w18 = arith.extsi %a18 : i32 to i64
    affine.store %w18, %out[18] : memref<20xi64>
    affine.store %a19, %out[19] : memref<20xi64>
    gpu.return
  }
}
