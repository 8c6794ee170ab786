#include "multiramp/SharedBytes.h"

#include <algorithm>
#include <new>

namespace multiramp {

SharedBytes SharedBytes::copyOf(std::string_view bytes) {
  static constexpr std::align_val_t alignment{kAlignment};
  auto *data = static_cast<char *>(::operator new(bytes.size(), alignment));
  std::shared_ptr<char> owner(
      data, [](char *memory) { ::operator delete(memory, alignment); });
  std::ranges::copy(bytes, data);
  return {{data, bytes.size()}, std::move(owner)};
}

} // namespace multiramp
