include "mlir/Pass/PassBase.td"

def CheckCallsPass : Pass<"mr-check-calls"> {
  let summary = "Tests the subscripts that the arguments decide, once for each call";
  let description = [{
    Starts each public function with an `mr.check` for every subscript whose
    extremes follow from the arguments and are certain to be reached. No valid
    call is refused. It works on `scf`, so `--mr-simplify` comes first.
  }];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}

def InsertChecksPass : Pass<"mr-insert-checks"> {
  let summary = "Tests each subscript, divisor and step before it is used";
  let description = [{
    This is checked mode. It puts an `mr.check` before each access, view, copy,
    integer division and loop. The check's message begins with the location of
    that op. Loops lose their requests, and integer ops the flags that make
    poison, so that no later pass reasons its way past a check.
  }];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
