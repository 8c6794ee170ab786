#include "tools/bindings/c/Boundary.h"

using namespace multiramp;

/// No struct comes near this, so a larger size was never set.
static constexpr size_t kMaxStructSize = 4096;

Error capi::nullError(std::string_view names, size_t position) {
  for (; position > 0; --position)
    names.remove_prefix(names.find(", ") + 2);
  return makeError("'{}' is null", names.substr(0, names.find(',')));
}

Result<void> capi::checkStructSize(size_t size) {
  if (size < sizeof(size_t) || size > kMaxStructSize)
    return makeError("structSize is {}, but must be the size of its struct",
                     size);
  return {};
}

std::optional<ElementType> capi::findType(MrType type) {
  if (type < MR_I1 || type > MR_U64)
    return std::nullopt;
  return static_cast<ElementType>(type < MR_U8 ? type : type - MR_U8 + MR_I8);
}

Result<ElementType> capi::readType(MrType type) {
  if (std::optional<ElementType> found = findType(type))
    return *found;
  return makeError("{} is not an element type", type);
}

Sign capi::readSign(MrType type) {
  if (type >= MR_U8)
    return Sign::Unsigned;
  return type >= MR_I8 && type <= MR_I64 ? Sign::Signed : Sign::Unstated;
}

MrType capi::exportType(ElementType type, Sign sign) {
  if (sign != Sign::Unsigned)
    return static_cast<MrType>(type);
  return type == ElementType::Index ? MR_U64
                                    : static_cast<MrType>(type) - MR_I8 + MR_U8;
}

Result<Layout> capi::readLayoutAsGiven(const MrLayout &layout) {
  MULTIRAMP_LET(type, readType(layout.type));
  MULTIRAMP_LET(sizes, readArray(layout.sizes, layout.rank, "sizes"));
  Layout read = {type, {sizes.begin(), sizes.end()}, {}, readSign(layout.type)};
  if (layout.strides)
    read.strides.assign(layout.strides, layout.strides + layout.rank);
  return read;
}

Result<Layout> capi::readLayout(const MrLayout &layout) {
  MULTIRAMP_LET(read, readLayoutAsGiven(layout));
  if (!layout.strides)
    read.makeRowMajor();
  return read;
}

Result<BackendOptions> capi::readSettings(const MrSetting *settings,
                                          size_t count) {
  MULTIRAMP_LET(list, readArray(settings, count, "settings"));
  BackendOptions options;
  for (const MrSetting &setting : list) {
    MULTIRAMP_REQUIRE(setting.key, setting.value);
    options[setting.key] = setting.value;
  }
  return options;
}
