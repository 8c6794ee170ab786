// RUN: ir-opt %s --mr-expand-math --split-input-file --verify-diagnostics

func.func @quad(%x: f128) -> f128 {
  // expected-error @+1 {{'math.exp' op is not supported on 'f128'}}
  %y = math.exp %x : f128
  return %y : f128
}

// -----

func.func @tensor(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @+1 {{'math.tanh' op is not supported on 'tensor<4xf32>'}}
  %y = math.tanh %x : tensor<4xf32>
  return %y : tensor<4xf32>
}
