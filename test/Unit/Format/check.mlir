// The source of format-3-check.mra, which is never made again.
gpu.module @kernels {
  gpu.func @check(%data: memref<?xi32>) kernel {
    %zero = arith.constant 0 : i32
    %i = gpu.global_id x
    %value = memref.load %data[%i] : memref<?xi32>
    %isNonzero = arith.cmpi ne, %value, %zero : i32
    mr.check %isNonzero, "element {} is zero"(%i)
    gpu.return
  }
}
