// Upstream's vector ops that renumber lanes, written by hand.
// CASE: rand:5x16 zeros:5x5x16
func.func @vector_lanes(%x: memref<?x16xi32>, %out: memref<?x5x16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %n = memref.dim %x, %c0 : memref<?x16xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %row = vector.load %x[%i, %c0] : memref<?x16xi32>, vector<16xi32>
    %even, %odd = vector.deinterleave %row : vector<16xi32> -> vector<8xi32>
    %difference = arith.subi %even, %odd : vector<8xi32>
    %woven = vector.interleave %odd, %difference : vector<8xi32> -> vector<16xi32>
    vector.store %woven, %out[%i, %c0, %c0] : memref<?x5x16xi32>, vector<16xi32>

    %slice = vector.extract_strided_slice %row {offsets = [3], sizes = [6], strides = [1]}
        : vector<16xi32> to vector<6xi32>
    %moved = vector.insert_strided_slice %slice, %woven {offsets = [9], strides = [1]}
        : vector<6xi32> into vector<16xi32>
    vector.store %moved, %out[%i, %c1, %c0] : memref<?x5x16xi32>, vector<16xi32>

    %step = vector.step : vector<16xindex>
    %lanes = arith.index_cast %step : vector<16xindex> to vector<16xi32>
    %first = vector.create_mask %i : vector<16xi1>
    %numbered = arith.select %first, %lanes, %row : vector<16xi1>, vector<16xi32>
    vector.store %numbered, %out[%i, %c2, %c0] : memref<?x5x16xi32>, vector<16xi32>

    %box = vector.constant_mask [3, 2] : vector<4x4xi1>
    %corner = vector.shape_cast %box : vector<4x4xi1> to vector<16xi1>
    %mixed = arith.select %corner, %woven, %row : vector<16xi1>, vector<16xi32>
    vector.store %mixed, %out[%i, %c3, %c0] : memref<?x5x16xi32>, vector<16xi32>

    %square = vector.shape_cast %row : vector<16xi32> to vector<4x4xi32>
    %k = arith.remui %i, %c4 : index
    %taken = vector.extract %square[1, %k] : i32 from vector<4x4xi32>
    %put = vector.insert %taken, %square[%k, 2] : i32 into vector<4x4xi32>
    %flat = vector.shape_cast %put : vector<4x4xi32> to vector<16xi32>
    vector.store %flat, %out[%i, %c4, %c0] : memref<?x5x16xi32>, vector<16xi32>
  }
  return
}
// LAUNCH: grid
