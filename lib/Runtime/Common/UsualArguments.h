// The loop of `BoundArguments` over a call's arguments, and its fast path: a
// number that plainly fits, or a dense array that is not empty. The fast path
// accepts nothing that the general one refuses, and leaves every error to that.
//
// It is inlined into the queue, which saves a twentieth of a small call.

#ifndef MULTIRAMP_LIB_RUNTIME_COMMON_USUALARGUMENTS_H
#define MULTIRAMP_LIB_RUNTIME_COMMON_USUALARGUMENTS_H

#include "lib/Runtime/Common/BoundArguments.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

#include <cmath>
#include <utility>

namespace multiramp::runtime {

[[gnu::always_inline]] inline bool
BoundArguments::bindUsualScalar(const Argument &argument,
                                const Parameter &parameter, BoundValue &value) {
  using Kind = Argument::Kind;
  ElementType type = parameter.type;
  value.storage = nullptr;
  value.host = nullptr;
  value.scalarBits = argument.bits;
  if (argument.kind == Kind::Float)
    return type == ElementType::F32;
  if (argument.kind == Kind::Real && type == ElementType::F32) {
    auto real = std::bit_cast<double>(argument.bits);
    if (!(std::fabs(real) <= std::numeric_limits<float>::max()))
      return false;
    value.scalarBits = std::bit_cast<uint32_t>(static_cast<float>(real));
    return true;
  }
  if (argument.kind == Kind::Real)
    return type == ElementType::F64;
  // Only a number below the sign bit is the same under either sign.
  return (argument.kind == Kind::Signed || argument.kind == Kind::Unsigned) &&
         !isFloat(type) && truncateBits(type, argument.bits) == argument.bits &&
         (parameter.sign == Sign::Unstated ||
          signExtend(type, argument.bits) >= 0);
}

/// Binds a row-major array, and adds its fields as `addBuffer` would. `shape`
/// has as many strides as sizes.
[[gnu::always_inline]] inline bool bindDense(LayoutView shape,
                                             const PlannedParameter &parameter,
                                             BoundValue &value,
                                             FieldWriter &fields) {
  size_t rank = parameter.rank;
  if (!parameter.takes(shape.type, shape.sign) || shape.sizes.size() != rank)
    return false;
  fields.add(ElementType::I64, value.address);
  int64_t bytes = parameter.elementBytes;
  for (size_t k = 0; k < rank; ++k) {
    int64_t size = shape.sizes[k];
    // It wraps only where `bytes` overflows, in this iteration or a later one.
    uint64_t stride =
        k + 1 == rank
            ? 1
            : static_cast<uint64_t>(shape.sizes[k + 1]) * shape.strides[k + 1];
    if (size < 1 || static_cast<uint64_t>(shape.strides[k]) != stride ||
        __builtin_mul_overflow(bytes, size, &bytes))
      return false;
    if (parameter.sizes[k] == kDynamic) {
      if (parameter.passesSizes)
        fields.add(ElementType::I64, size);
    } else if (parameter.sizes[k] != size) {
      return false;
    }
  }
  value.shape = shape;
  value.span = {0, bytes};
  return bytes < kMaxBytes;
}

[[gnu::always_inline]] inline bool
BoundArguments::bindUsualArray(const Argument &argument,
                               const PlannedParameter &parameter,
                               BoundValue &value, FieldWriter &fields) {
  using Kind = Argument::Kind;
  if (argument.kind == Kind::Buffer) {
    const BufferView *view = Handles::get(*argument.buffer).get();
    if (!view || view->device != kernel->device || view->storage->hasFailure)
      return false;
    value.host = nullptr;
    value.place(*view->storage, view->offset);
    return bindDense(view->layout, parameter, value, fields);
  }
  if (argument.kind != Kind::Array ||
      argument.inlineRank == Argument::kNotInline)
    return false;
  value.host = static_cast<std::byte *>(argument.data);
  value.storage = nullptr;
  value.address = reinterpret_cast<uintptr_t>(argument.data);
  return value.address != 0 &&
         (value.address & (parameter.elementBytes - 1)) == 0 &&
         !(argument.isConst && isWritten(value.access)) &&
         bindDense(shapeOf(argument), parameter, value, fields);
}

[[gnu::always_inline]] inline bool
BoundArguments::bindUsual(const Argument &argument,
                          const PlannedParameter &parameter, BoundValue &value,
                          FieldWriter &fields) {
  static_cast<ValueRole &>(value) = parameter.role;
  FieldWriter extended = fields;
  if (parameter.isDenseArray) {
    if (!bindUsualArray(argument, parameter, value, extended))
      return false;
  } else {
    if (parameter.isBuffer || !bindUsualScalar(argument, parameter, value))
      return false;
    extended.add(parameter.type, value.scalarBits);
  }
  fields = extended;
  return true;
}

/// Whether the spans of two arrays meet.
inline bool mayOverlap(const BoundValue &a, const BoundValue &b) {
  auto distance = static_cast<int64_t>(b.address - a.address);
  return distance < a.span.end - b.span.begin &&
         distance > a.span.begin - b.span.end;
}

[[gnu::always_inline]] inline Result<void>
BoundArguments::bind(const LoadedKernel &loaded, Arguments arguments,
                     Arguments results, ArgumentBlock &block) {
  kernel = &loaded;
  const CallPlan &plan = loaded.plan;
  if (arguments.size() != plan.parameterCount ||
      arguments.size() + results.size() != plan.valueCount) [[unlikely]]
    return describeWrongCount(arguments, results);
  values.resize(plan.valueCount);

  block.clear();
  FieldWriter fields = block.extend(plan.maxFields);
  const PlannedParameter *parameter = plan.values.data();
  BoundValue *value = values.data();
  do {
    for (const Argument &argument : arguments) {
      if (!bindUsual(argument, *parameter, *value, fields)) [[unlikely]] {
        size_t index = value - values.data();
        MULTIRAMP_TRY(bindAny(index, argument));
        addFields(fields, index);
      }
      ++parameter;
      ++value;
    }
    arguments = std::exchange(results, {});
  } while (!arguments.empty());
  block.commit(fields);

  if (plan.hasManyExclusivePairs)
    return checkAliasing();
  for (auto [first, second] : plan.exclusivePairs)
    if (mayOverlap(values[first], values[second])) [[unlikely]]
      return checkAliasing();
  return {};
}

} // namespace multiramp::runtime

#endif // MULTIRAMP_LIB_RUNTIME_COMMON_USUALARGUMENTS_H
