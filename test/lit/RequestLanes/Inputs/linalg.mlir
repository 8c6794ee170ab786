func.func @matmul(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

func.func @transpose(%in: memref<?x?xi32>, %out: memref<?x?xi32>) {
  linalg.transpose ins(%in : memref<?x?xi32>) outs(%out : memref<?x?xi32>) permutation = [1, 0]
  return
}

func.func @row_sums(%in: memref<?x?xi32>, %out: memref<?xi32>) {
  linalg.reduce { arith.addi } ins(%in : memref<?x?xi32>) outs(%out : memref<?xi32>) dimensions = [1]
  return
}

func.func @convolve(%in: memref<?x?xf32>, %taps: memref<3x3xf32>, %out: memref<?x?xf32>) {
  linalg.conv_2d ins(%in, %taps : memref<?x?xf32>, memref<3x3xf32>) outs(%out : memref<?x?xf32>)
  return
}

func.func @bias(%in: memref<?x3xi16>, %bias: memref<3xi16>, %out: memref<?x3xi16>) {
  linalg.generic {
    indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>,
                     affine_map<(i, j) -> (i, j)>],
    iterator_types = ["parallel", "parallel"]}
    ins(%in, %bias : memref<?x3xi16>, memref<3xi16>) outs(%out : memref<?x3xi16>) {
  ^bb0(%x: i16, %b: i16, %unused: i16):
    %row = linalg.index 0 : index
    %narrow = arith.index_cast %row : index to i16
    %sum = arith.addi %x, %b : i16
    %y = arith.xori %sum, %narrow : i16
    linalg.yield %y : i16
  }
  return
}
