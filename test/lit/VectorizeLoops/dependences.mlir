// RUN: ir-opt %s --mr-vectorize-loops --verify-diagnostics -o /dev/null

func.func @distances(%a: memref<?xi32>, %n: index, %d: index) {
  // expected-remark @below {{left scalar: the load at 6:10 reads an element that the store at 7:5 writes in an earlier iteration}}
  affine.for %i = 0 to %n {
    %0 = affine.load %a[%i] : memref<?xi32>
    affine.store %0, %a[%i + 7] : memref<?xi32>
  } {mr.vectorize = 8}
  // expected-remark-re @below {{vectorized with 8 lanes{{$}}}}
  affine.for %i = 0 to %n {
    %0 = affine.load %a[%i] : memref<?xi32>
    affine.store %0, %a[%i + 8] : memref<?xi32>
  } {mr.vectorize = 8}
  // expected-remark-re @below {{vectorized with 8 lanes{{$}}}}
  affine.for %i = 0 to %n {
    %0 = affine.load %a[%i * 2] : memref<?xi32>
    affine.store %0, %a[%i * 2 + 3] : memref<?xi32>
  } {mr.vectorize = 8}
  // expected-remark @below {{vectorized with 8 lanes, under a run-time test of distances}}
  affine.for %i = 0 to %n {
    %0 = affine.load %a[%i] : memref<?xi32>
    affine.store %0, %a[%i + symbol(%d)] : memref<?xi32>
  } {mr.vectorize = 8}
  // The loop's own bound keeps these apart.
  // expected-remark-re @below {{vectorized with 8 lanes{{$}}}}
  affine.for %i = 0 to %n {
    %0 = affine.load %a[%i] : memref<?xi32>
    affine.store %0, %a[%i + symbol(%n)] : memref<?xi32>
  } {mr.vectorize = 8}
  return
}

func.func @each_dimension_alone(%a: memref<?x?xi32>, %n: index) {
  // expected-remark-re @below {{vectorized with 4 lanes{{$}}}}
  affine.for %y = 0 to %n {
    // expected-remark @below {{left scalar}}
    affine.for %x = 1 to %n {
      %0 = affine.load %a[%y, %x - 1] : memref<?x?xi32>
      %1 = arith.muli %0, %0 : i32
      affine.store %1, %a[%y, %x] : memref<?x?xi32>
    } {mr.vectorize = 8}
  } {mr.vectorize = 4}
  return
}

// Colliding stores keep their order only within one tile.
func.func @whole_inner_loop(%a: memref<?xindex>, %n: index) {
  // expected-remark-re @below {{vectorized with 4 lanes{{$}}}}
  affine.for %y = 0 to %n {
    // expected-remark @below {{vectorized with 6 lanes, narrowed from 8 to the trip count}}
    affine.for %x = 0 to 6 {
      affine.store %y, %a[%x + %y] : memref<?xindex>
    } {mr.vectorize = 8}
  } {mr.vectorize = 4}
  // expected-remark @below {{left scalar}}
  affine.for %y = 0 to %n {
    // expected-remark-re @below {{vectorized with 8 lanes{{$}}}}
    affine.for %x = 0 to 16 {
      affine.store %y, %a[%x + %y] : memref<?xindex>
    } {mr.vectorize = 8}
  } {mr.vectorize = 4}
  return
}

func.func @run_time_strides(%a: memref<?x?xindex, strided<[?, ?]>>, %n: index) {
  // expected-remark @below {{vectorized with 4 lanes, under a run-time test of distances}}
  affine.for %y = 0 to %n {
    // expected-remark-re @below {{vectorized with 8 lanes{{$}}}}
    affine.for %x = 0 to %n {
      affine.store %y, %a[%y, %x] : memref<?x?xindex, strided<[?, ?]>>
    } {mr.vectorize = 8}
  } {mr.vectorize = 4}
  return
}

func.func @overlapping_arguments(%a: memref<?xi32>, %b: memref<?xi32>, %n: index) {
  // expected-remark @below {{under a run-time test that the buffers do not overlap}}
  affine.for %i = 0 to %n {
    %0 = affine.load %a[%i] : memref<?xi32>
    affine.store %0, %b[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  // expected-remark-re @below {{vectorized with 8 lanes{{$}}}}
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %0 = affine.load %a[%i] : memref<?xi32>
    affine.store %0, %b[%i] : memref<?xi32>
  } {mr.vectorize = 8}
  return
}

func.func @views(%a: memref<4x16xi32>) {
  %flat = memref.collapse_shape %a [[0, 1]] : memref<4x16xi32> into memref<64xi32>
  %row = memref.subview %a[1, 0] [1, 16] [1, 1] : memref<4x16xi32> to memref<16xi32, strided<[1], offset: 16>>
  // expected-remark @below {{left scalar: the load}}
  affine.for %i = 0 to 16 {
    %0 = affine.load %flat[%i + 15] : memref<64xi32>
    affine.store %0, %row[%i] : memref<16xi32, strided<[1], offset: 16>>
  } {mr.vectorize = 8}
  // expected-remark-re @below {{vectorized with 8 lanes{{$}}}}
  affine.for %i = 0 to 16 {
    %0 = affine.load %flat[%i + 17] : memref<64xi32>
    affine.store %0, %row[%i] : memref<16xi32, strided<[1], offset: 16>>
  } {mr.vectorize = 8}
  return
}

func.func @unknown_addresses(%a: memref<?xindex>, %n: index) {
  // expected-remark-re @below {{left scalar: the load at {{.*}} may read an element}}
  affine.for %i = 0 to %n {
    %0 = affine.load %a[%i] : memref<?xindex>
    memref.store %i, %a[%0] : memref<?xindex>
  } {mr.vectorize = 8}
  return
}

func.func @float_order(%a: memref<?x?xf32> {llvm.noalias}, %out: memref<?xf32>, %n: index) {
  // expected-remark-re @below {{left scalar: the store at {{.*}} accumulates floats without fastmath<reassoc>}}
  affine.for %y = 0 to %n {
    // expected-remark-re @below {{vectorized with 8 lanes{{$}}}}
    affine.for %x = 0 to %n {
      %0 = affine.load %a[%y, %x] : memref<?x?xf32>
      %1 = affine.load %out[%x] : memref<?xf32>
      %2 = arith.addf %1, %0 : f32
      affine.store %2, %out[%x] : memref<?xf32>
    } {mr.vectorize = 8}
  } {mr.vectorize = 4}
  return
}

func.func @running_value_is_read(%a: memref<?xi32>, %n: index, %start: i32) {
  // expected-remark @below {{is carried to the next iteration, and is no reduction}}
  affine.for %i = 0 to %n iter_args(%sum = %start) -> i32 {
    %0 = affine.load %a[%i] : memref<?xi32>
    %1 = arith.subi %0, %sum : i32
    affine.store %1, %a[%i] : memref<?xi32>
    affine.yield %1 : i32
  } {mr.vectorize = 8}
  return
}

func.func private @external()

func.func @unknown_effects(%n: index) {
  // expected-remark-re @below {{left scalar: the func.call at {{.*}} has no vector form}}
  affine.for %i = 0 to %n {
    func.call @external() : () -> ()
  } {mr.vectorize = 8}
  return
}
