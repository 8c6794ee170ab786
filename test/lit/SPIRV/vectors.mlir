// RUN: ir-run %s --device=vulkan --check --entry=memory -- rand:40 zeros:5x16
// RUN: ir-run %s --device=vulkan --check --entry=lanes -- rand:5x4 zeros:5x12

// Bytes, at odd addresses, beside those of other lanes and work-items.
func.func @memory(%in: memref<40xi8>, %out: memref<5x16xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  %c11 = arith.constant 11 : index
  %fill = arith.constant dense<[1, 2, 3, 4]> : vector<4xi8>
  %spread = arith.constant dense<[9, -2, 0, 30]> : vector<4xi32>
  %collide = arith.constant dense<[3, 0, 3, 1]> : vector<4xi32>
  scf.parallel (%i) = (%c0) to (%c5) step (%c1) {
    %three = vector.load %in[%i] : memref<40xi8>, vector<3xi8>
    vector.store %three, %out[%i, %c0] : memref<5x16xi8>, vector<3xi8>
    %mask = vector.create_mask %i : vector<4xi1>
    %some = vector.maskedload %in[%c7], %mask, %fill
        : memref<40xi8>, vector<4xi1>, vector<4xi8> into vector<4xi8>
    vector.store %some, %out[%i, %c3] : memref<5x16xi8>, vector<4xi8>
    %far = vector.gather %in[%c3] [%spread], %mask, %fill
        : memref<40xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8> into vector<4xi8>
    vector.maskedstore %out[%i, %c7], %mask, %far
        : memref<5x16xi8>, vector<4xi1>, vector<4xi8>
    vector.scatter %out[%i, %c11] [%collide], %mask, %far
        : memref<5x16xi8>, vector<4xi32>, vector<4xi1>, vector<4xi8>
  }
  return
}

func.func @lanes(%in: memref<5x4xi32>, %out: memref<5x12xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  scf.parallel (%i) = (%c0) to (%c5) step (%c1) {
    %v = vector.load %in[%i, %c0] : memref<5x4xi32>, vector<4xi32>
    %lane = arith.andi %i, %c3 : index
    %x = vector.extract %v[%lane] : i32 from vector<4xi32>
    %step = vector.step : vector<4xindex>
    %numbers = arith.index_cast %step : vector<4xindex> to vector<4xi32>
    %marked = vector.insert %x, %numbers[%lane] : i32 into vector<4xi32>
    %mixed = vector.shuffle %v, %marked [7, 0, 5, 2] : vector<4xi32>, vector<4xi32>
    vector.store %mixed, %out[%i, %c0] : memref<5x12xi32>, vector<4xi32>

    %sum = vector.reduction <add>, %v, %x : vector<4xi32> into i32
    %least = vector.reduction <minui>, %v : vector<4xi32> into i32
    %pair = vector.from_elements %sum, %least : vector<2xi32>
    %halves = vector.bitcast %pair : vector<2xi32> to vector<4xi16>
    %wide = arith.extsi %halves : vector<4xi16> to vector<4xi32>
    vector.store %wide, %out[%i, %c4] : memref<5x12xi32>, vector<4xi32>

    %long = vector.bitcast %v : vector<4xi32> to vector<2xi64>
    %square = arith.muli %long, %long : vector<2xi64>
    %words = vector.bitcast %square : vector<2xi64> to vector<4xi32>
    vector.store %words, %out[%i, %c8] : memref<5x12xi32>, vector<4xi32>
  }
  return
}
