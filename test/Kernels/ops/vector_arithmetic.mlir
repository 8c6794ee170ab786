// Upstream's vector ops that combine lanes. Whole numbers keep each sum exact.
// CASE: iota:3x24 zeros:3x24 zeros:3x8 zeros:3
func.func @vector_arithmetic(%x: memref<?x24xf64>, %products: memref<?x24xf64>,
                             %columns: memref<?x8xf64>, %totals: memref<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %n = memref.dim %x, %c0 : memref<?x24xf64>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %row = vector.load %x[%i, %c0] : memref<?x24xf64>, vector<24xf64>
    %negated = arith.negf %row : vector<24xf64>
    %fused = vector.fma %row, %row, %negated : vector<24xf64>
    vector.store %fused, %products[%i, %c0] : memref<?x24xf64>, vector<24xf64>

    %start = vector.load %x[%i, %c1] : memref<?x24xf64>, vector<3xf64>
    %cube = vector.shape_cast %fused : vector<24xf64> to vector<2x3x4xf64>
    %sums = vector.multi_reduction <add>, %cube, %start [2, 0] : vector<2x3x4xf64> to vector<3xf64>
    vector.store %sums, %columns[%i, %c0] : memref<?x8xf64>, vector<3xf64>
    %column = vector.shape_cast %sums : vector<3xf64> to vector<3x1xf64>
    %scaled = vector.multi_reduction <mul>, %column, %start [1] : vector<3x1xf64> to vector<3xf64>
    vector.store %scaled, %columns[%i, %c3] : memref<?x8xf64>, vector<3xf64>

    %total = vector.reduction <add>, %scaled : vector<3xf64> into f64
    memref.store %total, %totals[%i] : memref<?xf64>
  }
  return
}
// LAUNCH: grid
