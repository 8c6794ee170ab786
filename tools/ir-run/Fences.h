#ifndef MULTIRAMP_TOOLS_IR_RUN_FENCES_H
#define MULTIRAMP_TOOLS_IR_RUN_FENCES_H

#include "multiramp/Device.h"

#include <span>

namespace multiramp::tools {

/// CPU buffers that lie far from all other memory, so that a stray access is a
/// fault and not a change to another buffer. It must outlive them.
class FencedMemory {
public:
  FencedMemory() = default;
  FencedMemory(const FencedMemory &) = delete;
  FencedMemory &operator=(const FencedMemory &) = delete;
  ~FencedMemory();

  Result<Buffer> allocate(const Device &device, const Layout &layout);
  /// Fails if a kernel has written next to a buffer, within its pages.
  Result<void> checkMargins() const;

private:
  std::vector<std::span<char>> mappings;
  std::vector<std::span<char>> margins;
};

} // namespace multiramp::tools

#endif // MULTIRAMP_TOOLS_IR_RUN_FENCES_H
