include "mlir/Pass/PassBase.td"

def InsertChecksPass : Pass<"mr-insert-checks"> {
  let summary = "Makes a call fail on a bad subscript, view, divisor or step";
  let description = [{
    Puts an `mr.check` before each access, view, copy, integer division and
    loop, and then gives each check [the cheapest form that is exact](checks.md).
    It also clears the scratch memory that may be read before it is written.
    It comes first in the pipeline, since other passes erase unused accesses and
    fold views.

    A check with the attribute `mr.refusal` runs before the call has written
    anything. An access with `mr.guarded` relies on a later kind of check, and
    must stay behind it. Loops with `mr.variant` are cold copies.
  }];
  let options = [
    Option<"checked", "checked", "bool", "false",
           "Keep each check beside its op, and drop all requests for lanes">,
    Option<"unchecked", "unchecked", "bool", "false",
           "Keep only the checks at the start of a call">,
    Option<"clears", "clears", "bool", "true",
           "Clear the scratch memory that may be read before it is written">
  ];
  let dependentDialects = [
    "::multiramp::MRDialect",
    "::mlir::memref::MemRefDialect",
    "::mlir::scf::SCFDialect"
  ];
}
