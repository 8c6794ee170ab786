include "mlir/Pass/PassBase.td"

def VectorizeLoopsPass : Pass<"mr-vectorize-loops"> {
  let summary = "Turns the loops that carry `mr.vectorize` into lanes";
  let description = [{
    Each loop with lanes in its schedule becomes one dimension of n-D vectors. A
    dimension that cannot be proved safe is tested at run time or left scalar,
    alone. Every request ends in one remark that says what happened and why.
    Full register tiles run with no mask, and what is left over runs in a masked
    remainder loop.

    Unless `scheduled` is set, it first normalizes the nests that have a request,
    and has the scheduler choose their lanes.
  }];
  let options = [
    Option<"vectorBits", "vector-bits", "int64_t", "256",
           "The width of a vector register, and so of a remainder loop">,
    Option<"vectorRegisters", "vector-registers", "int64_t", "0",
           "Narrow a tile until its accumulators fit this many registers; "
           "0 for no limit">,
    Option<"interleave", "interleave", "bool", "false",
           "Run several tiles as one, where one would leave a register partly "
           "empty, be dominated by loop overhead, or wait for its own sums">,
    Option<"explainAccesses", "explain-accesses", "bool", "false",
           "Also emit a remark on the form of each access">,
    Option<"scheduled", "scheduled", "bool", "false",
           "The steps before this pass have run">,
    Option<"target", "target", "std::string", "\"\"",
           "A target as ir-compile names it, whose machine replaces the first three options">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
