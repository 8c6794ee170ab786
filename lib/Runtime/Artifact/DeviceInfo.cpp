#include "multiramp/DeviceInfo.h"

#include <fmt/core.h>

namespace multiramp {

static constexpr std::string_view kFeatureNames[] = {
    "int8",           "int16",
    "float16",        "float64",
    "storage8",       "storage16",
    "atomics32",      "atomics64",
    "subgroups",      "shuffle8",
    "shuffle16",      "shuffle32",
    "shuffle64",      "buffer-atomics64",
    "local-atomics64"};

std::string_view toString(Feature feature) {
  auto index = static_cast<size_t>(feature);
  return index < std::size(kFeatureNames) ? kFeatureNames[index] : "";
}

std::string toString(Size3 size) {
  return fmt::format("{}x{}x{}", size.x, size.y, size.z);
}

std::vector<Feature> FeatureSet::list() const {
  std::vector<Feature> features;
  for (size_t index = 0; index < std::size(kFeatureNames); ++index)
    if (has(static_cast<Feature>(index)))
      features.push_back(static_cast<Feature>(index));
  return features;
}

bool DeviceInfo::canShuffle(ElementType type) const {
  switch (type) {
  case ElementType::I8:
    return features.has(Feature::Shuffle8);
  case ElementType::I16:
  case ElementType::BF16:
    return features.has(Feature::Shuffle16);
  case ElementType::F16:
    return features.has(Feature::Shuffle16) && features.has(Feature::Float16);
  case ElementType::I1:
  case ElementType::I32:
  case ElementType::F32:
    return features.has(Feature::Shuffle32);
  case ElementType::I64:
  case ElementType::Index:
    return features.has(Feature::Shuffle64);
  case ElementType::F64:
    return features.has(Feature::Shuffle64) && features.has(Feature::Float64);
  }
  return false;
}

std::string DeviceInfo::describe() const {
  std::string text = fmt::format("{}:{}  {}\n", backend, index, name);
  auto addRow = [&](std::string_view label, const auto &value) {
    text += fmt::format("  {:<21}{}\n", label, value);
  };
  auto orNone = [](int64_t value) {
    return value == 0 ? "none" : std::to_string(value);
  };
  addRow("target", target);
  addRow("max group size", toString(limits.maxGroupSize));
  addRow("max group items", limits.maxGroupItems);
  addRow("max group count", toString(limits.maxGroupCount));
  addRow("max local bytes", limits.maxLocalBytes);
  addRow("max buffer bytes", limits.maxBufferBytes);
  addRow("max loop iterations", orNone(limits.maxLoopIterations));
  addRow("sub-group width", orNone(limits.subgroupWidth));
  std::string names;
  for (Feature feature : features.list())
    names += fmt::format("{}{}", names.empty() ? "" : " ", toString(feature));
  addRow("features", names.empty() ? "none" : names);
  return text;
}

} // namespace multiramp
