include "mlir/Pass/PassBase.td"

def PlanLaunchesPass : Pass<"mr-plan-launches", "::mlir::ModuleOp"> {
  let summary = "Splits each function into host code and kernels for one target";
  let description = [{
    Outlines each launch of the schedule. For a CPU a launch becomes `mr.launch`
    of a function over a range of tasks. For a GPU it becomes `gpu.launch_func`
    of a kernel, and other code that touches memory runs as one work-item. The
    outlined loops keep their requests and lanes.

    It works on scalar `scf` code, so `--mr-simplify` comes first. Unless
    `scheduled` is set, it begins with the checks of a call, `--mr-normalize`, the
    scheduler's choice of launches and `--mr-transform-loops`.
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
    Option<"scheduled", "scheduled", "bool", "false",
           "The steps before this pass have run">,
    Option<"target", "target", "std::string", "\"\"",
           "A target as ir-compile names it, whose machine replaces the first four options">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::gpu::GPUDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
