include "mlir/Pass/PassBase.td"

def FlattenRampsPass : Pass<"mr-flatten-ramps"> {
  let summary = "Cuts n-D vectors and `mr` ops into upstream ops on registers";
  let description = [{
    Leaves 1-D vectors, of one register as a rule and four at most. Accesses
    become dense loads and stores with shuffles wherever their addresses allow,
    and transposes become log-step shuffle networks. Function names and
    signatures stay, and upstream's passes lower the result.
  }];
  let options = [
    Option<"vectorBits", "vector-bits", "int64_t", "256",
           "The width of a vector register">,
    Option<"maxLanes", "max-lanes", "int64_t", "0",
           "The most lanes in a vector, but for the operands of a kept mr.dot; "
           "0 for no cap">,
    ListOption<"dots", "dots", "std::string",
               "The forms of mr.dot into i32 to keep: s8s8x4, u8s8x4, u8u8x4, "
               "s16s16x2, u16u16x2">,
    Option<"maskedStores", "masked-stores", "bool", "true",
           "Store elements with small gaps between them under a constant mask, "
           "not one by one">,
    Option<"gathers", "gathers", "bool", "true",
           "Gather unmasked lanes that data points to, not load them one by one">,
    Option<"target", "target", "std::string", "\"\"",
           "A target as ir-compile names it, whose machine replaces these options">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::math::MathDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
