#ifndef MULTIRAMP_IR_DIALECT_TD
#define MULTIRAMP_IR_DIALECT_TD

include "mlir/IR/OpBase.td"

def MR_Dialect : Dialect {
  let name = "mr";
  let cppNamespace = "::multiramp";
  let summary = "Memory accesses and reductions over multi-dimensional ramps";
  let description = [{
    Values are builtin n-D vectors, whose lanes are in row-major order. The
    dialect adds only what `arith`, `math` and `vector` lack.

    The attribute `mr.vectorize` on a loop requests lanes: a count, or on a
    parallel loop a list with one count for each induction variable.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect",
    "::mlir::vector::VectorDialect"
  ];
  let hasOperationAttrVerify = 1;
}

class MR_Op<string mnemonic, list<Trait> traits = []>
    : Op<MR_Dialect, mnemonic, traits>;

#endif // MULTIRAMP_IR_DIALECT_TD
