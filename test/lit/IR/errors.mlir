// RUN: ir-opt %s --split-input-file --verify-diagnostics

func.func @strides(%i: index) {
  // expected-error @below {{expected 2 stride values, got 1}}
  %r = mr.ramp %i [1] : vector<2x3xindex>
  return
}

// -----

func.func @rank(%A: memref<?x?xf32>, %r: vector<4xindex>) {
  // expected-error @below {{has 1 subscripts for a buffer of rank 2}}
  %v = mr.load %A[%r] : memref<?x?xf32>[vector<4xindex>], vector<4xf32>
  return
}

// -----

func.func @element(%A: memref<?xf32>, %r: vector<4xindex>) {
  // expected-error @below {{has lanes of 'i32' for a buffer of 'f32'}}
  %v = mr.load %A[%r] : memref<?xf32>[vector<4xindex>], vector<4xi32>
  return
}

// -----

func.func @shape(%A: memref<?xf32>, %r: vector<2x2xindex>, %v: vector<4xf32>) {
  // expected-error @below {{subscript 0 is a 'vector<2x2xindex>', which lacks the shape of 'vector<4xf32>'}}
  mr.store %v, %A[%r] : memref<?xf32>[vector<2x2xindex>], vector<4xf32>
  return
}

// -----

func.func @kind(%A: memref<?xf32>, %i: index, %v: vector<4xf32>) {
  // expected-error @below {{cannot combine 'f32' with 'xor'}}
  mr.accumulate <xor> %v, %A[%i] : memref<?xf32>[index], vector<4xf32>
  return
}

// -----

func.func @dims(%v: vector<4x8xi32>, %s: i32) {
  // expected-error @below {{at least one and in increasing order}}
  %r = mr.reduce <add> %v, %s [1, 0] : vector<4x8xi32> into i32
  return
}

// -----

func.func @kept(%v: vector<4x8xi32>, %s: vector<4xi32>) {
  // expected-error @below {{gives 'vector<8xi32>', not 'vector<4xi32>'}}
  %r = mr.reduce <add> %v, %s [0] : vector<4x8xi32> into vector<4xi32>
  return
}

// -----

func.func @groups(%a: vector<30xi8>, %s: vector<8xi32>) {
  // expected-error @below {{a whole number of times as long along dimension 0}}
  %r = mr.dot %a, %a, %s [0] : vector<30xi8> into vector<8xi32>
  return
}

// -----

func.func @scan_start(%v: vector<4x8xi32>, %s: vector<8xi32>) {
  // expected-error @below {{starts from 'vector<4xi32>', not 'vector<8xi32>'}}
  %r, %t = mr.scan <add> %v, %s [1] : vector<4x8xi32>, vector<8xi32>
  return
}

// -----

func.func @scan_dimension(%v: vector<8xi32>, %s: i32) {
  // expected-error @below {{scans along a dimension that 'vector<8xi32>' lacks}}
  %r, %t = mr.scan <add> %v, %s [1] : vector<8xi32>, i32
  return
}

// -----

func.func @odd_table(%t: vector<12xi8>, %i: vector<16xi8>) {
  // expected-error @below {{needs a table whose length is a power of two}}
  %r = mr.lookup %t[%i] : vector<12xi8>, vector<16xi8>
  return
}

// -----

func.func @no_lanes() {
  // expected-error @below {{mr.vectorize needs at least 1 lane, not 0}}
  affine.for %i = 0 to 8 {} {mr.vectorize = 0}
  return
}

// -----

func.func @no_integer() {
  // expected-error @below {{mr.vectorize takes an integer or a list of integers, not "8"}}
  affine.for %i = 0 to 8 {} {mr.vectorize = "8"}
  return
}

// -----

func.func @wrong_length() {
  // expected-error @below {{lists 3 lane counts for a loop with 2 induction variables}}
  affine.parallel (%i, %j) = (0, 0) to (8, 8) {} {mr.vectorize = [2, 2, 2]}
  return
}

// -----

func.func @no_loop(%i: index) {
  // expected-error @below {{belongs on a for, parallel or while loop, not on 'arith.addi'}}
  %0 = arith.addi %i, %i {mr.vectorize = 4} : index
  return
}

// -----

func.func @misspelt() {
  // expected-error @below {{unknown attribute "mr.vectorise"}}
  affine.for %i = 0 to 8 {} {mr.vectorise = 4}
  return
}
