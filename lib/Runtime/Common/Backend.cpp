// The fallbacks of a back end's optional methods.

#include "multiramp/Backend.h"

#include "lib/Support/Errors.h"

#include <algorithm>

namespace multiramp::backend {

std::optional<int64_t> Module::getMaxGroupItems(size_t) const { return {}; }

std::optional<int64_t> Module::getRecommendedGroupItems(size_t) const {
  return {};
}

std::optional<CallFailure> Module::call(std::span<const std::byte>,
                                        int64_t &) const {
  return CallFailure{makeError("this back end runs no functions"),
                     /*isRefusal=*/true};
}

Result<std::chrono::nanoseconds> Submission::getTimeSince(Submission &) {
  return makeError("the device has no timer");
}

bool Stream::hasRoomFor(const Dispatch &) const { return true; }

std::optional<CallFailure> Stream::call(const Module &module,
                                        std::span<const std::byte> arguments,
                                        int64_t &dispatches) {
  return module.call(arguments, dispatches);
}

Result<void> Stream::waitFor(Submission &other) {
  // A failure of `other` reaches its consumers through their buffers.
  (void)other.wait();
  return {};
}

Result<std::unique_ptr<Memory>> Backend::wrap(uint64_t, int64_t) {
  return makeError("this back end cannot wrap memory that it did not allocate");
}

Result<void> checkOptions(const BackendOptions &options,
                          std::initializer_list<std::string_view> known) {
  for (const auto &[name, value] : options) {
    if (std::ranges::find(known, name) != known.end())
      continue;
    std::string names;
    for (std::string_view option : known)
      names += fmt::format("{}{}", names.empty() ? "" : ", ", option);
    return makeError("unknown option '{}'; the back end knows {}", name,
                     names.empty() ? "none here" : names);
  }
  return {};
}

} // namespace multiramp::backend
