// The integers of one function, as polynomials. Unlike IndexAnalysis, this
// trusts neither `nsw` nor the rule that an index does not overflow: arguments
// and data may be anything.

#ifndef MULTIRAMP_PASSES_INSERTCHECKS_PROVE_INTEGERS_H
#define MULTIRAMP_PASSES_INSERTCHECKS_PROVE_INTEGERS_H

#include "lib/Ramp/Polynomial.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

#include <array>
#include <deque>

namespace multiramp::checks {

/// A value that runs from `lower` to below `upper`, compared with sign: the
/// induction variable of a loop, or the id of a work-item or a group.
struct Counter {
  mlir::Value variable, lower, upper, step;
};

/// Those of an `scf.for` or an `scf.parallel`, outermost first.
llvm::SmallVector<Counter, 3> countersOf(mlir::Operation *loop);

/// How a polynomial relates to the signed value that it was read from.
enum class Reading : uint8_t {
  /// They are equal. An op that may wrap is a variable.
  Exact,
  /// They are equal modulo 2^64.
  Modular,
  /// They are equal unless an op of 32 bits or more wraps.
  Ideal,
};

/// Results are cached by value, so erase no op with a result while this lives.
class Integers {
public:
  /// `ids` are those of a kernel.
  Integers(mlir::FunctionOpInterface function, llvm::ArrayRef<Counter> ids);

  mlir::FunctionOpInterface getFunction() const { return function; }
  llvm::ArrayRef<Counter> getIds() const { return ids; }

  /// 1 for the body of the function, and one more for each op around `block`.
  unsigned depthOf(mlir::Block *block);
  /// The depth of the outermost block that could compute `value`, or 0 if the
  /// arguments alone give it.
  unsigned levelOf(mlir::Value value) { return infoOf(value).level; }
  /// Whether the op of `value` may be repeated wherever its operands are known.
  bool isDerived(mlir::Value value) { return infoOf(value).isDerived; }
  bool isCounter(mlir::Value value) {
    return infoOf(value).counter.variable != nullptr;
  }
  /// False if the arguments and the counters of loops give `value`.
  bool dependsOnData(mlir::Value value) { return infoOf(value).dependsOnData; }

  /// Never fails: what is not understood is a variable.
  Polynomial read(mlir::Value value, Reading reading);
  /// Whether `reading` sees through the op of `value`, to its operands.
  bool seesThrough(mlir::Value value, Reading reading);
  Interval rangeOf(mlir::Value value);

  Symbol variableFor(mlir::Value value);
  mlir::Value sourceOf(const Symbol &variable) const {
    return infos[variable.id()].value;
  }
  /// The variable of the highest level, and of those the last to be defined.
  /// Its bounds therefore mention only variables that come before it.
  std::optional<Symbol> innermostIn(const Polynomial &value) const;

private:
  struct Info {
    mlir::Value value;
    unsigned level = 0;
    /// The longest chain of derived values and counters that ends here.
    unsigned height = 0;
    bool isDerived = false;
    bool dependsOnData = false;
    Counter counter = {};
    std::optional<Symbol> variable = std::nullopt;
    std::array<std::optional<Polynomial>, 3> readings = {};
  };

  Info &infoOf(mlir::Value value);
  Counter findCounter(mlir::Value value);
  std::optional<Polynomial> readOp(mlir::Operation *op, Reading reading);
  Interval rangeOfVariable(mlir::Value value);

  mlir::FunctionOpInterface function;
  llvm::SmallVector<Counter, 0> ids;
  /// Indexed by a variable's id. Operands come before their results.
  std::deque<Info> infos;
  llvm::DenseMap<mlir::Value, unsigned> positions;
  llvm::DenseMap<mlir::Block *, unsigned> depths;
};

/// Whether `value` is a scalar integer of at most 64 bits.
bool isScalarInteger(mlir::Value value);

struct PolynomialOrder {
  bool operator()(const Polynomial &lhs, const Polynomial &rhs) const {
    return lhs.compare(rhs) < 0;
  }
};

} // namespace multiramp::checks

#endif // MULTIRAMP_PASSES_INSERTCHECKS_PROVE_INTEGERS_H
