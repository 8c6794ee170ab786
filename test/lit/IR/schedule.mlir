// RUN: ir-opt %s --split-input-file --verify-diagnostics | ir-opt --split-input-file | FileCheck %s

// CHECK: mr.schedule = [{launch}, {lanes = 8 : i64, narrowed = "to fit"}]
func.func @round_trip(%n: index) {
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  } {mr.schedule = [{launch}, {lanes = 8, narrowed = "to fit"}]}
  return
}

// -----

func.func @unknown_field(%n: index) {
  // expected-error @below {{has no field "width" that takes 8}}
  scf.for %i = %n to %n step %n {
  } {mr.schedule = {width = 8}}
  return
}

// -----

func.func @no_lanes(%n: index) {
  // expected-error @below {{has no field "lanes" that takes 0}}
  scf.for %i = %n to %n step %n {
  } {mr.schedule = {lanes = 0}}
  return
}

// -----

func.func @too_few_entries(%n: index) {
  // expected-error @below {{a list with one for each induction variable}}
  scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
  } {mr.schedule = [{launch}]}
  return
}

// -----

func.func @too_many_lanes(%n: index) {
  scf.for %i = %n to %n step %n {
    // expected-error @below {{more than the limit of 65536 lanes}}
    scf.for %j = %n to %n step %n {
    } {mr.schedule = {lanes = 256, interleave = 2}}
  } {mr.vectorize = 256}
  return
}

// -----

// expected-error @below {{mr.parallel belongs on an scf.for}}
func.func @not_a_loop() attributes {mr.parallel = 0} {
  return
}
