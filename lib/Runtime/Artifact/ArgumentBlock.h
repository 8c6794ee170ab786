// The block of bytes that a kernel takes. `GridKernel` describes its layout.

#ifndef MULTIRAMP_LIB_RUNTIME_ARTIFACT_ARGUMENTBLOCK_H
#define MULTIRAMP_LIB_RUNTIME_ARTIFACT_ARGUMENTBLOCK_H

#include "multiramp/Artifact.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

namespace multiramp {

/// Appends fields to memory that has room for them: a word each is enough. As a
/// local variable it stays in registers.
struct FieldWriter {
  /// `bits` must be zero beyond the width of `type`.
  void add(ElementType type, uint64_t bits) {
    size_t size = byteSize(type);
    size_t offset = (end + size - 1) & ~(size - 1);
    uint64_t &word = words[offset / 8];
    word = offset % 8 == 0 ? bits : word | bits << 8 * (offset % 8);
    end = offset + size;
  }

  uint64_t *words;
  size_t end;
};

/// Keeps its memory when cleared, so that filling it again allocates nothing.
class ArgumentBlock {
public:
  void clear() { end = 0; }

  /// Makes room for `fields` more. They count once the writer is committed.
  FieldWriter extend(size_t fields) {
    if (size_t needed = (end + 7) / 8 + fields; needed > words.size())
      words.resize(std::max<size_t>(16, 2 * needed));
    return {words.data(), end};
  }
  void commit(FieldWriter writer) { end = writer.end; }

  void add(ElementType type, uint64_t bits) {
    FieldWriter writer = extend(1);
    writer.add(type, bits);
    commit(writer);
  }

  /// Aligned to 8, and padded with zeros to a multiple of 8.
  std::span<const std::byte> getBytes() const {
    return std::as_bytes(std::span(words.data(), (end + 7) / 8));
  }
  /// Where the last field ends.
  size_t getEnd() const { return end; }

  /// Whether these are the arguments of `kernel`, but for its check record.
  bool suits(const GridKernel &kernel) const {
    if (kernel.checkRecordAccess != Access::None)
      return kernel.argumentBytes == getBytes().size() + sizeof(uint64_t);
    return end <= kernel.argumentBytes &&
           kernel.argumentBytes <= getBytes().size();
  }

private:
  std::vector<uint64_t> words;
  size_t end = 0;
};

/// Adds a buffer's address and, for a kernel of ours, those of its `sizes` and
/// `strides` that `parameter` leaves dynamic.
template <typename Block>
[[gnu::always_inline]] inline void
addBuffer(Block &block, EntryKind kind, const Parameter &parameter,
          uint64_t address, std::span<const int64_t> sizes,
          std::span<const int64_t> strides) {
  block.add(ElementType::I64, address);
  if (kind == EntryKind::External)
    return;
  for (size_t k = 0; k < parameter.sizes.size(); ++k)
    if (parameter.sizes[k] == kDynamic)
      block.add(ElementType::I64, sizes[k]);
  for (size_t k = 0; k < parameter.strides.size(); ++k)
    if (parameter.strides[k] == kDynamic)
      block.add(ElementType::I64, strides[k]);
}

} // namespace multiramp

#endif // MULTIRAMP_LIB_RUNTIME_ARTIFACT_ARGUMENTBLOCK_H
