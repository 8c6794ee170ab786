// The errors made here continue a sentence that begins with an argument's name.

#include "lib/Runtime/Common/BoundArguments.h"

#include "lib/Runtime/Common/DLPack.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

#include <array>
#include <cmath>
#include <cstring>

namespace multiramp {

Argument Argument::scalar(ElementType type, const void *value) {
  Argument argument(0);
  argument.kind = Kind::Typed;
  argument.type = type;
  if (isValid(type))
    std::memcpy(&argument.bits, value, byteSize(type));
  return argument;
}

namespace runtime {

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

static Result<uint64_t> convertInteger(uint64_t bits, bool isSigned,
                                       ElementType type) {
  if (std::optional<uint64_t> fitted = fitInteger(type, bits, isSigned))
    return *fitted;
  return makeError("is {}, which does not fit in {}",
                   isSigned ? std::to_string(static_cast<int64_t>(bits))
                            : std::to_string(bits),
                   toString(type));
}

static Result<uint64_t> convertReal(double value, ElementType type) {
  if (!isFloat(type))
    return makeError("is a floating-point number, but must be {}",
                     toString(type));
  if (std::optional<uint64_t> fitted = fitFloat(type, value))
    return *fitted;
  return makeError("is {}, which does not fit in {}", value, toString(type));
}

Result<uint64_t> BoundArguments::convertScalar(const Argument &argument,
                                               ElementType type) {
  using Kind = Argument::Kind;
  switch (argument.kind) {
  case Kind::Signed:
  case Kind::Unsigned:
    return convertInteger(argument.bits, argument.kind == Kind::Signed, type);
  case Kind::Real:
    return convertReal(std::bit_cast<double>(argument.bits), type);
  case Kind::Typed:
    if (!areInterchangeable(argument.type, type))
      return makeError("is {}, but must be {}",
                       isValid(argument.type) ? toString(argument.type)
                                              : "of an unknown type",
                       toString(type));
    return type == ElementType::I1 ? argument.bits != 0 : argument.bits;
  default:
    return makeError("is an array, but must be a scalar {}", toString(type));
  }
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

static constexpr int64_t unitStride[] = {1};

Result<void> BoundArguments::locateArray(size_t index,
                                         const Argument &argument) {
  using Kind = Argument::Kind;
  BoundValue &value = values[index];
  if (argument.kind == Kind::Buffer) {
    const BufferView *view = Handles::get(*argument.buffer).get();
    if (!view)
      return makeError("is a buffer that is empty or was released");
    if (view->device != kernel->device)
      return wrongDevice("is a buffer that", *view->device, *kernel->device);
    value.shape = view->layout;
    value.span = view->span;
    value.storage = view->storage.get();
    value.offset = view->offset;
    return {};
  }

  value.host = static_cast<std::byte *>(argument.data);
  if (argument.kind == Kind::Vector) {
    value.shape = {argument.type, {&argument.length, 1}, unitStride};
  } else if (argument.kind == Kind::Array) {
    value.shape = {argument.type, argument.sizes, argument.strides};
  } else if (argument.kind == Kind::DLPack) {
    spareStrides.resize(std::max(spareStrides.size(), values.size()));
    MULTIRAMP_LET(tensor,
                  DLPackTensor::read(argument.data, spareStrides[index]));
    if (tensor.backend != "cpu")
      return makeError("is a tensor on {}:{}; pass the buffer that "
                       "Device::wrapDLPack makes of it",
                       tensor.backend, tensor.deviceIndex);
    value.shape = tensor.shape;
    value.host = reinterpret_cast<std::byte *>(tensor.address);
  } else {
    return makeError("is a scalar, but must be an array");
  }
  Result<Interval> span = value.shape.measure();
  if (!span)
    return makeError("is invalid: {}", span.error().message);
  value.span = *span;
  if (value.span.size() == 0)
    return {};
  if (!value.host)
    return makeError("is a null pointer");
  if ((value.getAddress() & (byteSize(value.shape.type) - 1)) != 0)
    return makeError("is not aligned for {}", toString(value.shape.type));
  if (argument.isConst && isWritten(value.access))
    return makeError("is constant, but the kernel writes it");
  return {};
}

static Result<void> checkShape(const Shape &shape, const Parameter &parameter) {
  if (!areInterchangeable(shape.type, parameter.type))
    return makeError("has elements of {}, but must have {}",
                     toString(shape.type), toString(parameter.type));
  if (shape.sizes.size() != parameter.sizes.size())
    return makeError("has rank {}, but must have rank {}", shape.sizes.size(),
                     parameter.sizes.size());
  for (size_t k = 0; k < shape.sizes.size(); ++k)
    if (parameter.sizes[k] != kDynamic && parameter.sizes[k] != shape.sizes[k])
      return makeError("has sizes {}, but must have {}",
                       formatList(shape.sizes), formatList(parameter.sizes));
  if (parameter.strides.empty() && !shape.isRowMajor())
    return makeError("has sizes {} and strides {}, but must be dense and "
                     "row-major",
                     formatList(shape.sizes), formatList(shape.strides));
  for (size_t k = 0; k < parameter.strides.size(); ++k)
    if (parameter.strides[k] != kDynamic && shape.sizes[k] > 1 &&
        parameter.strides[k] != shape.strides[k] && shape.countElements() > 0)
      return makeError("has strides {}, but must have {}",
                       formatList(shape.strides),
                       formatList(parameter.strides));
  return {};
}

Result<void> BoundArguments::bindValue(size_t index, const Argument &argument,
                                       const Parameter &parameter) {
  BoundValue &value = values[index] = {};
  if (!parameter.isBuffer) {
    MULTIRAMP_LET(bits, convertScalar(argument, parameter.type));
    value.scalarBits = bits;
    return {};
  }
  value.isArray = true;
  value.noalias = parameter.noalias;
  value.access = parameter.access;
  MULTIRAMP_TRY(locateArray(index, argument));
  return checkShape(value.shape, parameter);
}

/// On an immediate device, buffers and host arrays are in one address space.
static bool shareAByte(const BoundValue &a, const BoundValue &b,
                       bool isImmediate) {
  if (!isImmediate && !a.storage != !b.storage)
    return false;
  auto distance = static_cast<int64_t>(b.getAddress() - a.getAddress());
  Interval near{a.span.begin - b.span.end, a.span.end - b.span.begin};
  return near.begin < distance && distance < near.end &&
         certainlyOverlap(a.shape, b.shape, distance);
}

Result<void> BoundArguments::checkAliasing() const {
  for (size_t j = 1; j < values.size(); ++j) {
    const BoundValue &b = values[j];
    for (size_t i = 0; i < j && b.access != Access::None; ++i) {
      const BoundValue &a = values[i];
      if (a.access != Access::None && (a.noalias || b.noalias) &&
          isWritten(a.access | b.access) &&
          shareAByte(a, b, kernel->device->isImmediate))
        return makeError("{} and {} overlap, but {} is noalias and one of them "
                         "is written",
                         describe(i), describe(j), describe(b.noalias ? j : i));
    }
  }
  return {};
}

//===----------------------------------------------------------------------===//
// The usual arguments
//===----------------------------------------------------------------------===//

[[gnu::always_inline]] inline bool
BoundArguments::bindUsualScalar(const Argument &argument, ElementType type,
                                BoundValue &value) {
  using Kind = Argument::Kind;
  value.isArray = false;
  value.access = Access::None;
  value.storage = nullptr;
  value.host = nullptr;
  value.scalarBits = argument.bits;
  if (argument.kind == Kind::Real && type == ElementType::F32) {
    auto real = std::bit_cast<double>(argument.bits);
    if (!(std::fabs(real) <= std::numeric_limits<float>::max()))
      return false;
    value.scalarBits = std::bit_cast<uint32_t>(static_cast<float>(real));
    return true;
  }
  if (argument.kind == Kind::Real)
    return type == ElementType::F64;
  return (argument.kind == Kind::Signed || argument.kind == Kind::Unsigned) &&
         !isFloat(type) && truncateBits(type, argument.bits) == argument.bits;
}

/// The bytes of a row-major array that suits `parameter`; else 0.
[[gnu::always_inline]] static inline int64_t
measureDense(const Shape &shape, const Parameter &parameter) {
  size_t rank = parameter.sizes.size();
  if (!areInterchangeable(shape.type, parameter.type) ||
      shape.sizes.size() != rank || shape.strides.size() != rank ||
      !parameter.strides.empty())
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
    return bindUsualScalar(argument, parameter.type, value);
  if (argument.kind == Kind::Buffer) {
    const BufferView *view = Handles::get(*argument.buffer).get();
    if (!view || view->device != kernel->device)
      return false;
    value.shape = view->layout;
    value.host = nullptr;
    value.storage = view->storage.get();
    value.offset = view->offset;
  } else {
    if (argument.kind == Kind::Array)
      value.shape = {argument.type, argument.sizes, argument.strides};
    else if (argument.kind == Kind::Vector)
      value.shape = {argument.type, {&argument.length, 1}, unitStride};
    else
      return false;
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

//===----------------------------------------------------------------------===//
// The whole list
//===----------------------------------------------------------------------===//

std::string BoundArguments::describe(size_t index) const {
  const auto &parameters = kernel->artifact.signature.parameters;
  if (index >= parameters.size())
    return fmt::format("result {}", index - parameters.size());
  if (parameters[index].name.empty())
    return fmt::format("argument {}", index);
  return fmt::format("argument {} ('{}')", index, parameters[index].name);
}

[[gnu::noinline]] Result<void>
BoundArguments::bindAny(size_t index, const Argument &argument,
                        const Parameter &parameter) {
  if (Result<void> bound = bindValue(index, argument, parameter); !bound)
    return makeError("{} {}", describe(index), bound.error().message);
  return {};
}

Result<void> BoundArguments::bind(const LoadedKernel &loaded,
                                  Arguments arguments, Arguments results) {
  kernel = &loaded;
  const Signature &signature = loaded.artifact.signature;
  size_t count = signature.parameters.size();
  if (arguments.size() != count)
    return makeError("'{}' takes {} argument{}, but got {}",
                     loaded.artifact.entry, count, count == 1 ? "" : "s",
                     arguments.size());
  if (size_t expected = signature.results.size(); results.size() != expected)
    return makeError("'{}' has {} result{}, but got places for {}",
                     loaded.artifact.entry, expected, expected == 1 ? "" : "s",
                     results.size());

  values.resize(count + results.size());
  for (size_t n = 0; n < count; ++n)
    if (!bindUsual(arguments[n], signature.parameters[n], values[n]))
      MULTIRAMP_TRY(bindAny(n, arguments[n], signature.parameters[n]));
  for (size_t n = 0; n < results.size(); ++n)
    MULTIRAMP_TRY(bindAny(count + n, results[n], describeResult(n)));
  return checkAliasing();
}

void BoundArguments::pack(ArgumentBlock &block) const {
  const auto &parameters = kernel->artifact.signature.parameters;
  block.clear();
  FieldWriter fields = block.extend(kernel->maxFields);
  for (size_t n = 0; n < values.size(); ++n) {
    const BoundValue &value = values[n];
    if (n >= parameters.size())
      fields.add(ElementType::I64, value.getAddress());
    else if (value.isArray)
      addBuffer(fields, kernel->artifact.kind, parameters[n],
                value.getAddress(), value.shape.sizes, value.shape.strides);
    else
      fields.add(parameters[n].type, value.scalarBits);
  }
  block.commit(fields);
}

} // namespace runtime
} // namespace multiramp
