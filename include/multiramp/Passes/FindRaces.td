include "mlir/Pass/PassBase.td"

def FindRacesPass : Pass<"mr-find-races"> {
  let summary = "Runs parallel loops in order, and tests them for races";
  let description = [{
    This is the first step of checked mode. Each parallel loop becomes serial
    loops. If loaded subscripts decide whether its loads and stores meet, each
    of them is recorded in shadow memory, and an `mr.check` fails when it meets
    one of an earlier iteration. Two loads, two stores of one value, and two
    accumulations by one operator are no race. Atomics are not recorded.
  }];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
