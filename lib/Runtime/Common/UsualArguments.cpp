// The fast path of `BoundArguments`: a number that fits plainly, and a dense
// array with elements. It accepts nothing that the general path refuses, and
// leaves every error to that.

#include "lib/Runtime/Common/BoundArguments.h"

#include "lib/Support/Numbers.h"

#include <array>
#include <cmath>

namespace multiramp::runtime {

[[gnu::always_inline]] inline bool
BoundArguments::bindUsualScalar(const Argument &argument,
                                const Parameter &parameter, BoundValue &value) {
  using Kind = Argument::Kind;
  ElementType type = parameter.type;
  value.isArray = false;
  value.access = Access::None;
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

/// The bytes of a row-major array that suits `parameter`; else 0.
[[gnu::always_inline]] static inline int64_t
measureDense(const Shape &shape, const Parameter &parameter) {
  size_t rank = parameter.sizes.size();
  if (!areInterchangeable(shape.type, parameter.type) ||
      !signsAgree(shape.sign, parameter.sign) || shape.sizes.size() != rank ||
      shape.strides.size() != rank || !parameter.strides.empty())
    return 0;
  int64_t count = 1;
  for (size_t k = rank; k-- > 0;) {
    int64_t size = shape.sizes[k];
    if (size < 1 || shape.strides[k] != count ||
        (parameter.sizes[k] != kDynamic && parameter.sizes[k] != size) ||
        __builtin_mul_overflow(count, size, &count))
      return 0;
  }
  return multiplyWithinLimit(count, byteSize(shape.type)) ? count : 0;
}

[[gnu::always_inline]] inline bool
BoundArguments::bindUsual(const Argument &argument, const Parameter &parameter,
                          BoundValue &value) const {
  using Kind = Argument::Kind;
  if (!parameter.isBuffer)
    return bindUsualScalar(argument, parameter, value);
  if (argument.kind == Kind::Buffer) {
    const BufferView *view = Handles::get(*argument.buffer).get();
    if (!view || view->device != kernel->device)
      return false;
    value.shape = view->layout;
    value.host = nullptr;
    value.storage = view->storage.get();
    value.offset = view->offset;
  } else {
    if (argument.kind != Kind::Array)
      return false;
    value.shape = shapeOf(argument);
    auto address = reinterpret_cast<uintptr_t>(argument.data);
    if (address == 0 || (address & (byteSize(parameter.type) - 1)) != 0 ||
        (argument.isConst && isWritten(parameter.access)))
      return false;
    value.host = static_cast<std::byte *>(argument.data);
    value.storage = nullptr;
    value.offset = 0;
  }
  value.isArray = true;
  value.noalias = parameter.noalias;
  value.access = parameter.access;
  int64_t bytes = measureDense(value.shape, parameter);
  value.span = {0, bytes};
  return bytes != 0;
}

size_t BoundArguments::bindUsualFrom(size_t index, Arguments arguments) {
  const auto &parameters = kernel->artifact.signature.parameters;
  while (index < arguments.size() &&
         bindUsual(arguments[index], parameters[index], values[index]))
    ++index;
  return index;
}

bool BoundArguments::packUsual(const LoadedKernel &loaded, Arguments arguments,
                               Arguments results, ArgumentBlock &block) {
  struct Extent {
    uint64_t begin, end;
    bool isWritten, noalias;
  };
  std::array<Extent, 32> extents;
  const Signature &signature = loaded.artifact.signature;
  size_t count = arguments.size(), arrays = 0;
  if (count != signature.parameters.size() ||
      results.size() != signature.results.size() ||
      count + results.size() > extents.size())
    return false;
  kernel = &loaded;
  block.clear();
  FieldWriter fields = block.extend(loaded.maxFields);
  for (size_t n = 0; n < count + results.size(); ++n) {
    const Parameter &parameter =
        n < count ? signature.parameters[n] : describeResult(n - count);
    BoundValue value;
    if (!bindUsual(n < count ? arguments[n] : results[n - count], parameter,
                   value))
      return false;
    if (!value.isArray) {
      fields.add(parameter.type, value.scalarBits);
      continue;
    }
    if (value.storage && value.storage->hasFailure)
      return false;
    uint64_t address = value.getAddress();
    Extent own{address, address + value.span.end, isWritten(value.access),
               value.noalias};
    for (const Extent &other : std::span(extents).first(arrays))
      if (own.begin < other.end && other.begin < own.end &&
          (own.noalias || other.noalias) && (own.isWritten || other.isWritten))
        return false;
    extents[arrays++] = own;
    addBuffer(fields, EntryKind::Function, parameter, address,
              value.shape.sizes, value.shape.strides);
  }
  block.commit(fields);
  return true;
}

} // namespace multiramp::runtime
