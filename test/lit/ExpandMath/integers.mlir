// RUN: ir-run %s --check -- rand:64 rand:64 zeros:6x64

// The integer ops of the math dialect, in lanes whose loops differ in length.
func.func @integers(%xs: memref<64xi32>, %ys: memref<64xi32>, %out: memref<6x64xi32>) {
  %one = arith.constant dense<1> : vector<8xi32>
  %amounts = arith.constant dense<[0, 31, 30, 31, 28, 20, 31, 3]> : vector<8xi32>
  affine.for %i = 0 to 64 step 8 {
    %wide = vector.load %xs[%i] : memref<64xi32>, vector<8xi32>
    %y = vector.load %ys[%i] : memref<64xi32>, vector<8xi32>
    %x = arith.shrsi %wide, %amounts : vector<8xi32>
    %odd = arith.ori %x, %one : vector<8xi32>
    %few = arith.shrui %y, %amounts : vector<8xi32>
    %0 = math.ipowi %odd, %y : vector<8xi32>
    %1 = math.ipowi %odd, %few : vector<8xi32>
    %2 = math.absi %x : vector<8xi32>
    %3 = math.ctlz %x : vector<8xi32>
    %4 = math.cttz %x : vector<8xi32>
    %5 = math.ctpop %x : vector<8xi32>
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c5 = arith.constant 5 : index
    vector.store %0, %out[%c0, %i] : memref<6x64xi32>, vector<8xi32>
    vector.store %1, %out[%c1, %i] : memref<6x64xi32>, vector<8xi32>
    vector.store %2, %out[%c2, %i] : memref<6x64xi32>, vector<8xi32>
    vector.store %3, %out[%c3, %i] : memref<6x64xi32>, vector<8xi32>
    vector.store %4, %out[%c4, %i] : memref<6x64xi32>, vector<8xi32>
    vector.store %5, %out[%c5, %i] : memref<6x64xi32>, vector<8xi32>
  }
  return
}
