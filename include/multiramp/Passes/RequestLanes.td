include "mlir/Pass/PassBase.td"

def RequestLanesPass : Pass<"mr-request-lanes"> {
  let summary = "Gives `mr.vectorize` to the loop nests that have none";
  let description = [{
    This is the first step of the scheduler, for loops from a front end that knows nothing of requests, such as
    upstream's lowerings of `linalg`. In each nest it picks the loop along which
    memory is densest, among those whose iterations may run side by side. A
    second loop gets lanes where the first is short, where accesses disagree as
    in a transpose, or where rows share a load as in a matrix product. A nest
    that has a request is left as it is.
  }];
  let options = [
    Option<"vectorBits", "vector-bits", "int64_t", "256",
           "The width of a vector register">,
    Option<"lanes", "lanes", "int64_t", "0",
           "Request this many lanes, of the densest loop alone; 0 to choose">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
