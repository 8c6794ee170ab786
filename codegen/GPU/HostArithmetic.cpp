#include "codegen/GPU/HostArithmetic.h"

#include "lib/Frontend/Signature.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace multiramp;
using namespace multiramp::host;

static constexpr std::pair<StringLiteral, BinaryOp> binaryOps[] = {
    {"arith.addi", BinaryOp::Add},
    {"arith.subi", BinaryOp::Sub},
    {"arith.muli", BinaryOp::Mul},
    {"arith.divsi", BinaryOp::DivS},
    {"arith.divui", BinaryOp::DivU},
    {"arith.remsi", BinaryOp::RemS},
    {"arith.remui", BinaryOp::RemU},
    {"arith.ceildivsi", BinaryOp::CeilDivS},
    {"arith.ceildivui", BinaryOp::CeilDivU},
    {"arith.floordivsi", BinaryOp::FloorDivS},
    {"arith.minsi", BinaryOp::MinS},
    {"arith.maxsi", BinaryOp::MaxS},
    {"arith.minui", BinaryOp::MinU},
    {"arith.maxui", BinaryOp::MaxU},
    {"arith.andi", BinaryOp::And},
    {"arith.ori", BinaryOp::Or},
    {"arith.xori", BinaryOp::Xor},
    {"arith.shli", BinaryOp::Shl},
    {"arith.shrsi", BinaryOp::ShrS},
    {"arith.shrui", BinaryOp::ShrU},
    {"arith.addf", BinaryOp::AddF},
    {"arith.subf", BinaryOp::SubF},
    {"arith.mulf", BinaryOp::MulF},
    {"arith.divf", BinaryOp::DivF},
    {"arith.remf", BinaryOp::RemF},
    {"arith.minimumf", BinaryOp::MinimumF},
    {"arith.maximumf", BinaryOp::MaximumF},
    {"arith.minnumf", BinaryOp::MinNumF},
    {"arith.maxnumf", BinaryOp::MaxNumF},
};

/// A predicate's name ends in the two letters of its relation.
static unsigned relationsNamed(StringRef predicate) {
  return llvm::StringSwitch<unsigned>(predicate.take_back(2))
      .Case("eq", Equal)
      .Case("ne", Less | Greater)
      .Case("lt", Less)
      .Case("le", Less | Equal)
      .Case("gt", Greater)
      .Case("ge", Greater | Equal);
}

static unsigned relationsOf(arith::CmpIPredicate predicate) {
  StringRef name = stringifyEnum(predicate);
  return relationsNamed(name) | (name.starts_with("u") ? AsUnsigned : 0);
}

static unsigned relationsOf(arith::CmpFPredicate predicate) {
  switch (predicate) {
  case arith::CmpFPredicate::AlwaysFalse:
    return 0;
  case arith::CmpFPredicate::ORD:
    return Less | Equal | Greater;
  case arith::CmpFPredicate::UNO:
    return Unordered;
  case arith::CmpFPredicate::AlwaysTrue:
    return Less | Equal | Greater | Unordered;
  default:
    StringRef name = stringifyEnum(predicate);
    return relationsNamed(name) | (name.starts_with("u") ? Unordered : 0);
  }
}

uint64_t multiramp::bitsOf(Attribute constant) {
  if (auto number = dyn_cast<FloatAttr>(constant))
    return number.getValue().bitcastToAPInt().getZExtValue();
  return cast<IntegerAttr>(constant).getValue().getZExtValue();
}

static ScalarRegister negate(host::BytecodeWriter &builder,
                             ScalarRegister value, ElementType type) {
  ScalarRegister sign =
      builder.constant(type, uint64_t{1} << (8 * byteSize(type) - 1));
  return builder.binary(BinaryOp::Xor, ElementType::I64, value, sign);
}

std::optional<ScalarRegister>
multiramp::emitHostArithmetic(host::BytecodeWriter &builder, Operation *op,
                              ArrayRef<ScalarRegister> operands) {
  if (op->getNumResults() != 1 || !toElementType(op->getResultTypes()[0]))
    return std::nullopt;
  ElementType type = *toElementType(op->getResultTypes()[0]);
  for (auto [name, binary] : binaryOps)
    if (name == op->getName().getStringRef())
      return builder.binary(binary, type, operands[0], operands[1]);

  auto operandType = [&] { return *toElementType(op->getOperandTypes()[0]); };
  return llvm::TypeSwitch<Operation *, std::optional<ScalarRegister>>(op)
      .Case([&](arith::ConstantOp constant) {
        return builder.constant(type, bitsOf(constant.getValue()));
      })
      .Case([&](ub::PoisonOp) { return builder.constant(type, 0); })
      .Case<arith::CmpIOp, arith::CmpFOp>([&](auto compare) {
        return builder.compare(relationsOf(compare.getPredicate()),
                               operandType(), operands[0], operands[1]);
      })
      .Case([&](arith::SelectOp) {
        return builder.select(operands[0], operands[1], operands[2]);
      })
      .Case([&](arith::NegFOp) { return negate(builder, operands[0], type); })
      .Case([&](arith::BitcastOp) { return operands[0]; })
      .Case<arith::ExtSIOp, arith::TruncIOp, arith::IndexCastOp,
            arith::SIToFPOp, arith::FPToSIOp, arith::ExtFOp, arith::TruncFOp>(
          [&](auto) {
            return builder.convert(operands[0], operandType(), type, true);
          })
      .Case<arith::ExtUIOp, arith::IndexCastUIOp, arith::UIToFPOp,
            arith::FPToUIOp>([&](auto) {
        return builder.convert(operands[0], operandType(), type, false);
      })
      .Default(std::nullopt);
}
