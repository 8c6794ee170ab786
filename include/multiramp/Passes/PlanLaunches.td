include "mlir/Pass/PassBase.td"

def PlanLaunchesPass : Pass<"mr-plan-launches", "::mlir::ModuleOp"> {
  let summary = "Splits each function into host code and kernels for one target";
  let description = [{
    Works on scalar `scf` code, so `--mr-simplify` comes first. It puts the
    bounds checks of a call at the start of the function, and outlines each
    launch. For a CPU a launch becomes `mr.launch` of a function over a range of
    tiles. For a GPU it becomes `gpu.launch_func` of a kernel that still carries
    requests, and other code that touches memory runs as one work-item.
  }];
  let options = [
    Option<"gpu", "gpu", "bool", "false", "Plan for a GPU, not a CPU">,
    Option<"groupSize", "group-size", "int64_t", "128",
           "The work-items in a group; a power of two">,
    Option<"warpSize", "warp-size", "int64_t", "32",
           "The work-items whose accesses are coalesced; a power of two">,
    Option<"shuffles", "shuffles", "bool", "false",
           "Reduce within a warp of consecutive work-items by shuffles, not "
           "through local memory">,
    Option<"target", "target", "std::string", "\"\"",
           "A target as ir-compile names it, whose machine replaces these options">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
