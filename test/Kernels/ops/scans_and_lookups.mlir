// mr.scan along each dimension, and mr.lookup, written by hand.
// CASE: rand:5x3x21 zeros:5x3x3x21 rand:32 rand:5x21 zeros:5x21
func.func @scans_and_lookups(%x: memref<?x3x21xi32>, %out: memref<?x3x3x21xi32>,
                             %table: memref<32xi32>, %keys: memref<?x21xi32>,
                             %found: memref<?x21xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %starts = arith.constant dense<[7, -1, 1000]> : vector<3xi32>
  %n = memref.dim %x, %c0 : memref<?x3x21xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %rows = mr.ramp %c0 [1, 0] : vector<3x21xindex>
    %columns = mr.ramp %c0 [0, 1] : vector<3x21xindex>
    %row = mr.ramp %c0 [1] : vector<21xindex>
    %v = mr.load %x[%i, %rows, %columns]
        : memref<?x3x21xi32>[index, vector<3x21xindex>, vector<3x21xindex>], vector<3x21xi32>
    %key = mr.load %keys[%i, %row] : memref<?x21xi32>[index, vector<21xindex>], vector<21xi32>
    %sums, %totals = mr.scan <add> %v, %starts [1] : vector<3x21xi32>, vector<3xi32>
    %least, %unused = mr.scan exclusive <minsi> %v, %totals [1] : vector<3x21xi32>, vector<3xi32>
    %down, %bottom = mr.scan exclusive <xor> %v, %key [0] : vector<3x21xi32>, vector<21xi32>
    mr.store %sums, %out[%i, %c0, %rows, %columns]
        : memref<?x3x3x21xi32>[index, index, vector<3x21xindex>, vector<3x21xindex>], vector<3x21xi32>
    mr.store %least, %out[%i, %c1, %rows, %columns]
        : memref<?x3x3x21xi32>[index, index, vector<3x21xindex>, vector<3x21xindex>], vector<3x21xi32>
    mr.store %down, %out[%i, %c2, %rows, %columns]
        : memref<?x3x3x21xi32>[index, index, vector<3x21xindex>, vector<3x21xindex>], vector<3x21xi32>
    %all = mr.ramp %c0 [1] : vector<32xindex>
    %entries = mr.load %table[%all] : memref<32xi32>[vector<32xindex>], vector<32xi32>
    %picked = mr.lookup %entries[%bottom] : vector<32xi32>, vector<21xi32>
    mr.store %picked, %found[%i, %row] : memref<?x21xi32>[index, vector<21xindex>], vector<21xi32>
  }
  return
}
// LAUNCH: grid
