include "mlir/Pass/PassBase.td"

def ImportPass : Pass<"mr-import"> {
  let summary = "Converts what front ends emit to the core language";
  let description = [{
    Tensors become buffers, `linalg` ops parallel loops, and branches `scf`. A
    `while` loop that counts becomes an `scf.for`. Complex numbers become pairs
    of floats, and integer types lose their signs. The `index` dialect and calls
    to the C library's math functions become `arith` and `math`.

    The pass then spells out what MultiRamp defines and upstream leaves open.
    A float that is cast to an integer saturates, and NaN gives 0. A shift by
    the width or more gives what shifting one bit at a time would. This pass
    writes both in plain `arith`, except for the parts that a proof of the
    operand's range makes needless. After it, both ops have upstream's meaning.

    Each `cf.assert` becomes an `mr.check`, which `--mr-insert-checks` then places
    as it does its own.
  }];
  let options = [
    Option<"core", "core", "bool", "false",
           "The input is in the core language already">,
    Option<"asWritten", "as-written", "bool", "false",
           "Fuse no linalg ops, and keep layouts and while loops">,
    Option<"reassociate", "reassociate", "bool", "false",
           "The float sums of linalg ops may be reordered">
  ];
}
