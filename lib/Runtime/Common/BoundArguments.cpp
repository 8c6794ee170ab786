// The errors made here continue a sentence that begins with an argument's name.

#include "lib/Runtime/Common/BoundArguments.h"

#include "lib/Runtime/Common/DLPack.h"
#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"

#include <cstring>

namespace multiramp {

Argument Argument::scalar(ElementType type, const void *value, Sign sign) {
  Argument argument(0);
  argument.kind = Kind::Typed;
  argument.type = type;
  argument.sign = sign;
  if (isValid(type))
    std::memcpy(&argument.bits, value, byteSize(type));
  return argument;
}

namespace runtime {

//===----------------------------------------------------------------------===//
// Scalars
//===----------------------------------------------------------------------===//

static Result<uint64_t> convertInteger(uint64_t bits, bool isSigned,
                                       const Parameter &parameter) {
  if (std::optional<uint64_t> fitted =
          fitInteger(parameter.type, bits, isSigned, parameter.sign))
    return *fitted;
  return makeError("is {}, which does not fit in {}",
                   isSigned ? std::to_string(static_cast<int64_t>(bits))
                            : std::to_string(bits),
                   describeType(parameter.type, parameter.sign));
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
                                               const Parameter &parameter) {
  using Kind = Argument::Kind;
  ElementType type = parameter.type;
  switch (argument.kind) {
  case Kind::Signed:
  case Kind::Unsigned:
    return convertInteger(argument.bits, argument.kind == Kind::Signed,
                          parameter);
  case Kind::Real:
    return convertReal(std::bit_cast<double>(argument.bits), type);
  case Kind::Float:
    return convertReal(decodeFloat(ElementType::F32, argument.bits), type);
  case Kind::Typed:
    if (!areInterchangeable(argument.type, type))
      return makeError("is {}, but must be {}",
                       isValid(argument.type) ? toString(argument.type)
                                              : "of an unknown type",
                       toString(type));
    if (!signsAgree(argument.sign, parameter.sign))
      return makeError("is {}, but must be {}",
                       describeType(argument.type, argument.sign),
                       describeType(type, parameter.sign));
    return type == ElementType::I1 ? argument.bits != 0 : argument.bits;
  default:
    return makeError("is an array, but must be a scalar {}", toString(type));
  }
}

//===----------------------------------------------------------------------===//
// Arrays
//===----------------------------------------------------------------------===//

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
    value.place(*view->storage, view->offset);
    return {};
  }

  if (argument.kind == Kind::Array) {
    value.host = static_cast<std::byte *>(argument.data);
    value.shape = shapeOf(argument);
  } else if (argument.kind == Kind::DLPack) {
    spareStrides.resize(std::max(spareStrides.size(), values.size()));
    MULTIRAMP_LET(tensor,
                  DLPackTensor::read(argument.data, spareStrides[index]));
    if (tensor.backend != "cpu")
      return makeError("is a tensor on {}; pass the buffer that "
                       "Device::wrapDLPack makes of it",
                       tensor.describeDevice());
    value.shape = tensor.shape;
    value.host = reinterpret_cast<std::byte *>(tensor.address);
  } else if (argument.kind == Kind::Place) {
    return makeError("is a place for a new buffer, which suits only a result "
                     "that is an array");
  } else {
    return makeError("is a scalar, but must be an array");
  }
  value.address = reinterpret_cast<uintptr_t>(value.host);
  Result<ByteRange> span = value.shape.measure();
  if (!span)
    return makeError("is invalid: {}", span.error().message);
  value.span = *span;
  if (value.span.size() == 0)
    return {};
  if (!value.host)
    return makeError("is a null pointer");
  if ((value.address & (byteSize(value.shape.type) - 1)) != 0)
    return makeError("is not aligned for {}", toString(value.shape.type));
  if (argument.isConst && isWritten(value.access))
    return makeError("is constant, but the kernel writes it");
  return {};
}

static Result<void> checkShape(const LayoutView &shape,
                               const Parameter &parameter) {
  if (!areInterchangeable(shape.type, parameter.type))
    return makeError("has elements of {}, but must have {}",
                     toString(shape.type), toString(parameter.type));
  if (!signsAgree(shape.sign, parameter.sign))
    return makeError("has elements of {}, but must have {}",
                     describeType(shape.type, shape.sign),
                     describeType(parameter.type, parameter.sign));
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
    MULTIRAMP_LET(bits, convertScalar(argument, parameter));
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
  auto distance = static_cast<int64_t>(b.address - a.address);
  ByteRange near{a.span.begin - b.span.end, a.span.end - b.span.begin};
  return near.begin < distance && distance < near.end &&
         certainlyOverlap(a.shape, b.shape, distance);
}

Result<void> BoundArguments::checkAliasing() const {
  for (size_t j = 1; j < values.size(); ++j) {
    const BoundValue &b = values[j];
    for (size_t i = 0; i < j && b.access != Access::None; ++i) {
      const BoundValue &a = values[i];
      if (areExclusive(a, b) && shareAByte(a, b, kernel->device->isImmediate))
        return makeError("{} and {} overlap, but {} is noalias and one of them "
                         "is written",
                         describe(i), describe(j), describe(b.noalias ? j : i));
    }
  }
  return {};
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

Result<void> BoundArguments::bindAny(size_t index, const Argument &argument) {
  if (Result<void> bound =
          bindValue(index, argument, kernel->plan.values[index]);
      !bound)
    return makeError("{} {}", describe(index), bound.error().message);
  // On other devices a pending write may yet make it valid.
  if (const BoundValue &value = values[index];
      value.storage && isRead(value.access) && kernel->device->isImmediate)
    return kernel->device->checkContents(*value.storage);
  return {};
}

Error BoundArguments::describeWrongCount(Arguments arguments,
                                         Arguments results) const {
  const Artifact &artifact = kernel->artifact;
  if (size_t count = artifact.signature.parameters.size();
      arguments.size() != count)
    return makeError("'{}' takes {} argument{}, but got {}", artifact.entry,
                     count, count == 1 ? "" : "s", arguments.size());
  size_t count = artifact.signature.results.size();
  return makeError("'{}' has {} result{}, but got places for {}",
                   artifact.entry, count, count == 1 ? "" : "s",
                   results.size());
}

void BoundArguments::pack(ArgumentBlock &block) const {
  block.clear();
  FieldWriter fields = block.extend(kernel->plan.maxFields);
  for (size_t n = 0; n < values.size(); ++n)
    addFields(fields, n);
  block.commit(fields);
}

} // namespace runtime
} // namespace multiramp
