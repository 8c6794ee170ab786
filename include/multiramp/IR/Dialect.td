#ifndef MULTIRAMP_IR_DIALECT_TD
#define MULTIRAMP_IR_DIALECT_TD

include "mlir/IR/OpBase.td"

def MR_Dialect : Dialect {
  let name = "mr";
  let cppNamespace = "::multiramp";
  let summary = "Memory accesses and reductions over multi-dimensional ramps";
  let description = [{
    Values are builtin n-D vectors, whose lanes are in row-major order. The
    dialect adds only what `arith`, `math`, `vector` and `gpu` lack, and its ops
    may be written by hand.

    | Attribute | On | Meaning |
    |---|---|---|
    | `mr.vectorize` | A loop | Requests lanes: a count, or on a parallel loop a list with one for each induction variable. |
    | `mr.parallel` | An `scf.for` | Set by `--mr-normalize`: the loop is this dimension of a parallel loop. |
        | `mr.unproved` | An `scf.for` | Set by `--mr-prove-parallel`: the iterations of this parallel loop are not known to be independent. |
        | `mr.guarded` | A load or store | Set by `--mr-insert-checks`: a check keeps this access within its array. |
    | `mr.refusal` | An `mr.check` | Set by `--mr-insert-checks`: the check comes before any effect of the call. |
    | `mr.schedule` | A loop | Set by `--mr-schedule`: how the loop runs. Its syntax is internal. |
    | `mr.alignment` | A kernel's memref argument | Promises what `mr.is_aligned` tests. |
    | `mr.sign` | An integer parameter or result of the entry, or a memref of integers | `"signed"` or `"unsigned"`: a call refuses an argument that states the other sign, and a number outside the range. |
    | `mr.variant` | A function or a loop | Set by the passes: this is a second version of another, which gives the remarks. |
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
