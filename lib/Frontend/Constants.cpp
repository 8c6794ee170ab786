#include "lib/Frontend/Constants.h"

#include "lib/IR/Elements.h"
#include "lib/Support/Numbers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/StringExtras.h"

#include <fmt/core.h>

using namespace mlir;
using namespace multiramp;

namespace {

FailureOr<unsigned> findParameter(Location loc, ArrayRef<Parameter> parameters,
                                  int position) {
  if (position >= 0 && std::cmp_less(position, parameters.size()))
    return position;
  return emitError(loc) << "cannot fix parameter " << position
                        << ": the entry has " << parameters.size()
                        << ", counted from 0";
}

FailureOr<unsigned> findParameter(Location loc, ArrayRef<Parameter> parameters,
                                  const std::string &name) {
  SmallVector<unsigned> matches;
  SmallVector<std::string> choices;
  for (auto [position, parameter] : llvm::enumerate(parameters)) {
    if (parameter.name.empty())
      continue;
    if (parameter.name == name)
      matches.push_back(position);
    if (!parameter.isBuffer)
      choices.push_back("'" + parameter.name + "'");
  }
  if (matches.size() == 1)
    return matches.front();
  InFlightDiagnostic error = emitError(loc)
                             << "cannot fix parameter '" << name << "': ";
  if (!matches.empty())
    return error << "several have that name; give its position";
  if (choices.empty())
    return error << "no scalar parameter has a name; give its position";
  return error << "the scalar parameters are " << llvm::join(choices, ", ");
}

/// By the rules for a scalar argument of a call.
std::optional<uint64_t> fit(const Parameter &parameter,
                            const FixedArgument::Number &number) {
  auto convert = [&]<typename T>(T given) {
    if constexpr (std::is_integral_v<T>)
      return fitInteger(parameter.type, given, std::is_signed_v<T>,
                        parameter.sign);
    else
      return fitFloat(parameter.type, given);
  };
  return std::visit(convert, number.value);
}

TypedAttr toAttribute(Type type, uint64_t bits) {
  APInt value(elementBitWidth(type), bits);
  if (auto real = dyn_cast<FloatType>(type))
    return FloatAttr::get(real, APFloat(real.getFloatSemantics(), value));
  return IntegerAttr::get(type, value);
}

LogicalResult fix(BlockArgument argument, const Parameter &parameter,
                  const FixedArgument::Number &number, bool isFixed) {
  auto refuse = [&] {
    std::string name = parameter.name.empty()
                           ? std::to_string(argument.getArgNumber())
                           : "'" + parameter.name + "'";
    return emitError(argument.getLoc())
           << "cannot fix parameter " << name << ": ";
  };
  if (isFixed)
    return refuse() << "it is given two values";
  if (parameter.isBuffer)
    return refuse() << "it is a buffer, not a scalar";
  Type type = argument.getType();
  if (!isFloat(parameter.type) && std::holds_alternative<double>(number.value))
    return refuse() << "its type is " << type << ", but the value is a float";
  std::optional<uint64_t> bits = fit(parameter, number);
  if (!bits)
    return refuse() << std::visit([](auto n) { return fmt::format("{}", n); },
                                  number.value)
                    << " does not fit in '"
                    << describeType(parameter.type, parameter.sign) << "'";

  auto builder = OpBuilder::atBlockBegin(argument.getOwner());
  argument.replaceAllUsesWith(arith::ConstantOp::create(
      builder, argument.getLoc(), toAttribute(type, *bits)));
  return success();
}

} // namespace

LogicalResult multiramp::fixArguments(FunctionOpInterface entry,
                                      Signature &signature,
                                      ArrayRef<FixedArgument> constants) {
  if (constants.empty())
    return success();
  entry.getContext()->loadDialect<arith::ArithDialect>();
  std::vector<Parameter> &parameters = signature.parameters;
  BitVector fixed(parameters.size());
  for (const FixedArgument &constant : constants) {
    FailureOr<unsigned> position = std::visit(
        [&](const auto &which) {
          return findParameter(entry.getLoc(), parameters, which);
        },
        constant.parameter);
    if (failed(position) ||
        failed(fix(entry.getArgument(*position), parameters[*position],
                   constant.value, fixed[*position])))
      return failure();
    fixed.set(*position);
  }

  // Upstream's `eraseArguments` cannot cope with a kernel's local memory.
  SmallVector<DictionaryAttr> attributes;
  entry.getAllArgAttrs(attributes);
  for (unsigned position : llvm::reverse(llvm::seq(fixed.size()))) {
    if (!fixed[position])
      continue;
    parameters.erase(parameters.begin() + position);
    attributes.erase(attributes.begin() + position);
    entry.front().eraseArgument(position);
  }
  entry.setFunctionTypeAttr(TypeAttr::get(entry.getTypeWithoutArgs(fixed)));
  entry.setAllArgAttrs(attributes);
  // A constant can break a rule that the parameter did not, as a step of 0
  // does.
  return verify(entry);
}
