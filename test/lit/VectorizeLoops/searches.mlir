// RUN: ir-opt %s --mr-vectorize-loops --verify-diagnostics | FileCheck %s

// A later lane could read a page of the table that the scalar loop does not.
// The loop still stops early.
// CHECK-LABEL: @through_a_table
// CHECK-NOT: scf.for
// CHECK: scf.while
func.func @through_a_table(%x: memref<?xindex>, %table: memref<?xi1>, %n: index) -> i1 {
  %false = arith.constant false
  // expected-remark @below {{left scalar: it is a search, and lanes past its end could fault or have an effect}}
  %any = affine.for %i = 0 to %n iter_args(%found = %false) -> i1 {
    %next = scf.if %found -> i1 {
      scf.yield %found : i1
    } else {
      %entry = memref.load %x[%i] : memref<?xindex>
      %matches = memref.load %table[%entry] : memref<?xi1>
      scf.yield %matches : i1
    }
    affine.yield %next : i1
  } {mr.vectorize = 8}
  return %any : i1
}

// A divisor of 0 may follow the match.
func.func @divides(%x: memref<?xi32>, %n: index, %number: i32) -> i1 {
  %false = arith.constant false
  // expected-remark @below {{left scalar: it is a search, and lanes past its end could fault or have an effect}}
  %any = affine.for %i = 0 to %n iter_args(%found = %false) -> i1 {
    %next = scf.if %found -> i1 {
      scf.yield %found : i1
    } else {
      %divisor = memref.load %x[%i] : memref<?xi32>
      %quotient = arith.divsi %number, %divisor : i32
      %matches = arith.cmpi eq, %quotient, %divisor : i32
      scf.yield %matches : i1
    }
    affine.yield %next : i1
  } {mr.vectorize = 8}
  return %any : i1
}

func.func @follows_links(%links: memref<?xindex>, %first: index, %n: index) -> index {
  // expected-remark @below {{left scalar: a while loop has lanes only as a search}}
  %last = scf.while (%i = %first) : (index) -> index {
    %inside = arith.cmpi slt, %i, %n : index
    scf.condition(%inside) %i : index
  } do {
  ^bb0(%i: index):
    %next = memref.load %links[%i] : memref<?xindex>
    scf.yield %next : index
  } attributes {mr.vectorize = 8}
  return %last : index
}
