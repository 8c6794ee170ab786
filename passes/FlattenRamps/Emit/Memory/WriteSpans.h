// Sorts the lanes that are written into runs of consecutive addresses.

#ifndef MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_WRITESPANS_H
#define MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_WRITESPANS_H

#include "passes/FlattenRamps/Analyze/Addresses.h"

namespace multiramp::flatten {

/// Elements that one op can write.
struct WriteSpan {
  RowAddress start;
  /// For each element, the writers that go to it, in order. A gap has none.
  llvm::SmallVector<llvm::SmallVector<int, 1>, 8> writers;
};

struct SpanRules {
  /// The most elements in a span.
  size_t width;
  /// The largest stride that a span may have; 1 allows no gaps.
  int64_t maxStride;
  /// Whether different rows may overlap, and then must be written in order.
  bool keepsRowOrder;
  /// Whether an element may have several writers within one span.
  bool mergesRepeats;
};

/// Writer `k` goes to `addresses[k]`. Writing the spans one after another has
/// the same effect as storing each writer in order.
std::vector<WriteSpan> cutIntoSpans(llvm::ArrayRef<RowAddress> addresses,
                                    const SpanRules &rules);

/// Consecutive spans that together write at most `width` elements, or one span.
llvm::SmallVector<llvm::ArrayRef<WriteSpan>>
batchesOf(llvm::ArrayRef<WriteSpan> spans, size_t width);

} // namespace multiramp::flatten

#endif // MULTIRAMP_PASSES_FLATTENRAMPS_EMIT_MEMORY_WRITESPANS_H
