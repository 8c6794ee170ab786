#include "passes/InsertChecks/Insert/Checker.h"

#include "lib/IR/CheckMessages.h"
#include "multiramp/IR/LaunchOps.h"
#include "multiramp/IR/Ops.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::checks;

/// As the start of a message.
static std::string describe(Location loc) {
  auto place = loc->findInstanceOf<FileLineColRange>();
  if (!place)
    return "<unknown>:0:0: ";
  std::string file = escapeForCheck(place.getFilename());
  return llvm::formatv("{0}:{1}:{2}: ", file, place.getStartLine(),
                       place.getStartColumn());
}

std::string Checker::toMessage(const Twine &complaint) const {
  StringRef name = op->getName().getStringRef();
  return (describe(op->getLoc()) + "'" + name + "' " + complaint).str();
}

Obligation *Checker::require(Value holds, const Twine &complaint,
                             ValueRange values) {
  if (matchPattern(holds, m_One()))
    return nullptr;
  if (isa<VectorType>(holds.getType())) {
    Value yes = constant(getI1Type(), -1);
    holds =
        apply<arith::XOrIOp>(largest(apply<arith::XOrIOp>(holds, yes)), yes);
  }
  auto check = CheckOp::create(*this, holds, toMessage(complaint), values);
  return &(obligations.ofCheck[check] = {Obligation::Condition, {op}});
}

void Checker::forEach(Value count, function_ref<void(Value)> body) {
  Value zero = index(0);
  if (isOneInteger(count))
    return body(zero);
  auto loop = scf::ForOp::create(*this, zero, count, index(1));
  obligations.elementLoops.insert(loop);
  InsertionGuard guard(*this);
  setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

Value Checker::compare(arith::CmpIPredicate predicate, Value lhs, Value rhs) {
  lhs = spreadLike(lhs, rhs);
  return createOrFold<arith::CmpIOp>(predicate, lhs, spreadLike(rhs, lhs));
}

Value Checker::spreadLike(Value value, Value model) {
  auto lanes = dyn_cast<VectorType>(model.getType());
  if (!lanes || isa<VectorType>(value.getType()))
    return value;
  return createOrFold<vector::BroadcastOp>(lanes.clone(value.getType()), value);
}

Value Checker::constant(Type type, int64_t value) {
  return arith::ConstantOp::create(
      *this, getIntegerAttr(getElementTypeOrSelf(type), value));
}

Value Checker::toIndex(Value integers) {
  Type type = getIndexType();
  if (getElementTypeOrSelf(integers) == type)
    return integers;
  if (auto lanes = dyn_cast<VectorType>(integers.getType()))
    type = lanes.clone(type);
  return createOrFold<arith::IndexCastOp>(type, integers);
}

Value Checker::largest(Value lanes) {
  auto type = dyn_cast<VectorType>(lanes.getType());
  if (!type)
    return lanes;
  if (type.getRank() == 0)
    return vector::ExtractOp::create(*this, lanes, ArrayRef<int64_t>());
  return ReduceOp::create(
      *this, vector::CombiningKind::MAXUI, lanes, constant(type, 0),
      llvm::to_vector(llvm::seq(type.getRank())), arith::FastMathFlags::none);
}
