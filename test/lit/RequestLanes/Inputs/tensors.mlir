// relu(x * w + bias), with a constant, reshapes, a padded copy and temporaries.
func.func @layer(%x: tensor<5x2x9xf32>, %w: tensor<18x3xf32>) -> tensor<7x3xf32> {
  %zero = arith.constant 0.0 : f32
  %bias = arith.constant dense<[0.5, -2.0, 0.25]> : tensor<3xf32>
  %rows = tensor.collapse_shape %x [[0], [1, 2]] : tensor<5x2x9xf32> into tensor<5x18xf32>
  %empty = tensor.empty() : tensor<5x3xf32>
  %start = linalg.broadcast ins(%bias : tensor<3xf32>) outs(%empty : tensor<5x3xf32>) dimensions = [0]
  %sum = linalg.matmul ins(%rows, %w : tensor<5x18xf32>, tensor<18x3xf32>) outs(%start : tensor<5x3xf32>) -> tensor<5x3xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<5x3xf32>) -> tensor<5x3xf32>
  %relu = linalg.max ins(%sum, %zeros : tensor<5x3xf32>, tensor<5x3xf32>) outs(%empty : tensor<5x3xf32>) -> tensor<5x3xf32>
  %padded = tensor.pad %relu low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : tensor<5x3xf32> to tensor<7x3xf32>
  return %padded : tensor<7x3xf32>
}
