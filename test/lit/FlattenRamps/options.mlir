// RUN: not ir-opt %s --mr-flatten-ramps=vector-bits=100 2>&1 | FileCheck %s --check-prefix=BITS
// RUN: not ir-opt %s --mr-flatten-ramps=max-lanes=-1 2>&1 | FileCheck %s --check-prefix=LANES
// RUN: not ir-opt %s --mr-flatten-ramps=dots=f32x2 2>&1 | FileCheck %s --check-prefix=DOTS

// BITS: vector-bits must be a power of two from 8 to 4096, not 100
// LANES: max-lanes must be from 0 to 4096, not -1
// DOTS: unknown dot product 'f32x2'
module {}
