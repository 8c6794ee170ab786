#include "tools/ir-run/Fences.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"
#include "tools/Harness/Array.h"
#include "tools/ir-run/Faults.h"

#include <algorithm>
#include <sys/mman.h>
#include <unistd.h>

using namespace multiramp;
using namespace multiramp::tools;

static constexpr int64_t fenceBytes = 16 << 20;
/// As for the buffers that the CPU allocates.
static constexpr int64_t alignment = 64;
static constexpr char marginByte = '\xa5';

FencedMemory::~FencedMemory() {
  for (std::span<char> mapping : mappings)
    munmap(mapping.data(), mapping.size());
}

Result<Buffer> FencedMemory::allocate(const Device &device,
                                      const Layout &layout) {
  MULTIRAMP_LET(span, findSpan(layout.type, layout.sizes, layout.strides));
  int64_t width = byteSize(layout.type), bytes = span.count * width;
  int64_t paged = roundUp(bytes, sysconf(_SC_PAGESIZE));
  size_t length = paged + 2 * fenceBytes;
  void *mapping =
      mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return device.allocate(layout);
  mappings.emplace_back(static_cast<char *>(mapping), length);
  std::span<char> pages = mappings.back().subspan(fenceBytes, paged);
  if (mprotect(pages.data(), paged, PROT_READ | PROT_WRITE) != 0)
    return device.allocate(layout);

  // Most stray accesses are past the end, so that is close to its fence.
  int64_t start = paged - roundUp(bytes, alignment);
  for (std::span margin : {pages.first(start), pages.subspan(start + bytes)})
    std::ranges::fill(margins.emplace_back(margin), marginByte);
  return device.wrap(
      reinterpret_cast<uintptr_t>(pages.data() + start + span.origin * width),
      layout);
}

Result<void> FencedMemory::checkMargins() const {
  for (std::span<char> margin : margins)
    if (std::ranges::count(margin, marginByte) != std::ssize(margin))
      return makeError("the kernel wrote outside its buffers{}", faultAdvice);
  return {};
}
