#include "tools/bindings/c/Arguments.h"

#include "tools/bindings/c/Handles.h"

#include <bit>

using namespace multiramp;
using namespace multiramp::capi;

namespace {
/// What an `MrArgument` holds.
struct Contents {
  /// From 1, so that a zeroed argument is none.
  enum Kind : uint64_t {
    Signed = 1,
    Unsigned,
    Real,
    Bits,
    Buffer,
    Array,
    ConstArray,
    Tensor,
    Place
  };

  Kind kind;
  uint64_t bits;
  const void *pointer;
  MrLayout layout;
};
} // namespace

static MrArgument pack(const Contents &contents) {
  return std::bit_cast<MrArgument>(contents);
}

MrArgument mrArgumentFromInt(int64_t value) {
  return pack({Contents::Signed, static_cast<uint64_t>(value)});
}

MrArgument mrArgumentFromUnsigned(uint64_t value) {
  return pack({Contents::Unsigned, value});
}

MrArgument mrArgumentFromFloat(double value) {
  return pack({Contents::Real, std::bit_cast<uint64_t>(value)});
}

MrArgument mrArgumentFromBits(MrType type, uint64_t bits) {
  return pack({.kind = Contents::Bits, .bits = bits, .layout = {type}});
}

MrArgument mrArgumentFromBuffer(const MrBuffer *buffer) {
  return pack({.kind = Contents::Buffer, .pointer = buffer});
}

MrArgument mrArgumentFromArray(void *data, MrLayout layout) {
  return pack({.kind = Contents::Array, .pointer = data, .layout = layout});
}

MrArgument mrArgumentFromConstArray(const void *data, MrLayout layout) {
  return pack(
      {.kind = Contents::ConstArray, .pointer = data, .layout = layout});
}

MrArgument mrArgumentFromDLPack(const void *tensor) {
  return pack({.kind = Contents::Tensor, .pointer = tensor});
}

MrArgument mrArgumentFromPlace(MrBuffer **place) {
  return pack({.kind = Contents::Place, .pointer = static_cast<void *>(place)});
}

static MrBuffer **toPlace(const void *pointer) {
  return static_cast<MrBuffer **>(const_cast<void *>(pointer));
}

void capi::clearPlaces(const MrArgument *results, size_t count) {
  for (size_t position = 0; results && position < count; ++position)
    if (auto contents = std::bit_cast<Contents>(results[position]);
        contents.kind == Contents::Place && contents.pointer)
      *toPlace(contents.pointer) = nullptr;
}

void ArgumentList::deliverBuffers() {
  for (auto &[place, buffer] : places) {
    // One place may have been given for two results.
    destroy(*place);
    *place = reinterpret_cast<MrBuffer *>(buffer.release());
  }
}

Result<Argument> ArgumentList::readOne(const MrArgument &given) {
  auto [kind, bits, pointer, layout] = std::bit_cast<Contents>(given);
  switch (kind) {
  case Contents::Signed:
    return Argument(static_cast<int64_t>(bits));
  case Contents::Unsigned:
    return Argument(bits);
  case Contents::Real:
    return Argument(std::bit_cast<double>(bits));
  case Contents::Bits: {
    MULTIRAMP_LET(type, readType(layout.type));
    return Argument::scalar(type, &bits, readSign(layout.type));
  }
  case Contents::Buffer: {
    const auto *buffer = static_cast<const MrBuffer *>(pointer);
    MULTIRAMP_REQUIRE(buffer);
    return Argument(unwrap(buffer));
  }
  case Contents::Array:
  case Contents::ConstArray: {
    MULTIRAMP_LET(type, readType(layout.type));
    MULTIRAMP_LET(sizes, readArray(layout.sizes, layout.rank, "sizes"));
    if (!layout.strides) {
      dense.sizes.assign(sizes.begin(), sizes.end());
      dense.makeRowMajor();
      layout.strides = dense.strides.data();
    }
    std::span steps(layout.strides, layout.rank);
    Sign sign = readSign(layout.type);
    return kind == Contents::Array
               ? Argument(const_cast<void *>(pointer), type, sizes, steps, sign)
               : Argument(pointer, type, sizes, steps, sign);
  }
  case Contents::Tensor: {
    const void *tensor = pointer;
    MULTIRAMP_REQUIRE(tensor);
    return Argument::dlpack(tensor);
  }
  case Contents::Place: {
    MrBuffer **place = toPlace(pointer);
    MULTIRAMP_REQUIRE(place);
    places.emplace_back(place, std::make_unique<multiramp::Buffer>());
    return Argument(places.back().second.get());
  }
  }
  return makeError("no mrArgumentFrom function made it");
}

Result<Arguments> ArgumentList::read(const MrArgument *given, size_t count,
                                     std::string_view noun) {
  if (!given && count > 0)
    return makeError("'{}s' is null, but has a length of {}", noun, count);
  arguments.clear();
  places.clear();
  for (size_t position = 0; position < count; ++position) {
    Result<Argument> argument = readOne(given[position]);
    if (!argument)
      return makeError("{} {} is invalid: {}", noun, position,
                       argument.error().message);
    arguments.push_back(std::move(*argument));
  }
  return Arguments(arguments);
}

Result<FixedArgument::Number> capi::readNumber(const MrArgument &given) {
  using Number = FixedArgument::Number;
  auto contents = std::bit_cast<Contents>(given);
  switch (contents.kind) {
  case Contents::Signed:
    return Number(static_cast<int64_t>(contents.bits));
  case Contents::Unsigned:
    return Number(contents.bits);
  case Contents::Real:
    return Number(std::bit_cast<double>(contents.bits));
  default:
    return makeError("the value of a constant must be an integer or a float");
  }
}
