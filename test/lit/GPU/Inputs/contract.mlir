// One product on fragments as they lie in memory. matrix-units.test fills in
// the words in capitals. Lanes that are PERIOD apart hold the same factors.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @product(%lhs: memref<?x?xFACTOR>, %rhs: memref<?x?xFACTOR>, %sums: memref<?x?xSUM>)
        kernel attributes {known_block_size = array<i32: 64, 1, 1>} {
      %c0 = arith.constant 0 : index
      %period = arith.constant PERIOD : index
      %item = gpu.thread_id x
      %row = arith.remui %item, %period : index
      %a = vector.load %lhs[%row, %c0] : memref<?x?xFACTOR>, vector<LHS_LENGTHxFACTOR>
      %b = vector.load %rhs[%row, %c0] : memref<?x?xFACTOR>, vector<RHS_LENGTHxFACTOR>
      %c = vector.load %sums[%item, %c0] : memref<?x?xSUM>, vector<ACC_LENGTHxSUM>
      %d = mr.contract OPERANDS
          : vector<LHS_LENGTHxFACTOR>, vector<RHS_LENGTHxFACTOR> into vector<ACC_LENGTHxSUM>
      // Only some lanes use the result, but all must compute it.
      %used = arith.cmpi ne, %row, %c0 : index
      scf.if %used {
        vector.store %d, %sums[%item, %c0] : memref<?x?xSUM>, vector<ACC_LENGTHxSUM>
      }
      gpu.return
    }
  }

  func.func @main(%lhs: memref<?x?xFACTOR>, %rhs: memref<?x?xFACTOR>, %sums: memref<?x?xSUM>) {
    %c1 = arith.constant 1 : index
    %c64 = arith.constant 64 : index
    gpu.launch_func @kernels::@product blocks in (%c1, %c1, %c1) threads in (%c64, %c1, %c1)
        args(%lhs : memref<?x?xFACTOR>, %rhs : memref<?x?xFACTOR>, %sums : memref<?x?xSUM>)
    return
  }
}
