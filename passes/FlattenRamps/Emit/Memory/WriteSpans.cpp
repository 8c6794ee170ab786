#include "passes/FlattenRamps/Emit/Memory/WriteSpans.h"

#include <bit>

using namespace mlir;

namespace multiramp::flatten {

namespace {
struct WrittenElement {
  RowAddress address;
  SmallVector<int, 1> writers;
};
} // namespace

/// How many of `elements` follow the first with neither a gap nor a new row.
static size_t denseRun(ArrayRef<WrittenElement> elements, size_t limit) {
  RowAddress start = elements.front().address;
  size_t run = 1;
  while (run < std::min(limit, elements.size()) &&
         elements[run].address ==
             RowAddress{start.row, start.offset + static_cast<int64_t>(run)})
    ++run;
  return run;
}

/// How many of `elements` go in the span that the first one starts.
static size_t nextSpanSize(ArrayRef<WrittenElement> elements,
                           const SpanRules &rules) {
  size_t count = denseRun(elements, rules.width);
  if (count >= 4)
    return count;
  RowAddress start = elements.front().address;
  for (; count < elements.size(); ++count) {
    RowAddress next = elements[count].address;
    if (next.row != start.row ||
        next.offset - start.offset >= static_cast<int64_t>(rules.width) ||
        next.offset - elements[count - 1].address.offset > rules.maxStride)
      break;
  }
  return count;
}

static void appendSpans(ArrayRef<WrittenElement> elements,
                        const SpanRules &rules, std::vector<WriteSpan> &spans) {
  while (!elements.empty()) {
    size_t count = nextSpanSize(elements, rules);
    WriteSpan &span =
        spans.emplace_back(WriteSpan{elements.front().address, {}});
    for (const WrittenElement &element : elements.take_front(count)) {
      span.writers.resize(element.address.offset - span.start.offset);
      span.writers.push_back(element.writers);
    }
    // A span with gaps needs a mask anyway, so pad it to a power of two.
    if (span.writers.size() > count)
      span.writers.resize(std::bit_ceil(span.writers.size()));
    elements = elements.drop_front(count);
  }
}

std::vector<WriteSpan> cutIntoSpans(ArrayRef<RowAddress> addresses,
                                    const SpanRules &rules) {
  std::vector<WriteSpan> spans;
  // Rows keep the order in which they first appear.
  llvm::MapVector<int, std::map<int64_t, SmallVector<int, 1>>> rows;
  auto flush = [&] {
    std::vector<WrittenElement> elements;
    for (auto &[row, offsets] : rows)
      for (auto &[offset, writers] : offsets)
        elements.push_back({{row, offset}, writers});
    appendSpans(elements, rules, spans);
    rows.clear();
  };
  for (auto [writer, address] : llvm::enumerate(addresses)) {
    auto *row = rows.find(address.row);
    if (row == rows.end()
            ? rules.keepsRowOrder
            : !rules.mergesRepeats && row->second.contains(address.offset))
      flush();
    rows[address.row][address.offset].push_back(writer);
  }
  flush();
  return spans;
}

SmallVector<ArrayRef<WriteSpan>> batchesOf(ArrayRef<WriteSpan> spans,
                                           size_t width) {
  SmallVector<ArrayRef<WriteSpan>> batches;
  size_t filled = width;
  for (const WriteSpan &span : spans) {
    size_t size = llvm::count_if(
        span.writers, [](const auto &writers) { return !writers.empty(); });
    if (filled + size > width) {
      batches.emplace_back(&span, size_t{0});
      filled = 0;
    }
    batches.back() = ArrayRef(batches.back().begin(), &span + 1);
    filled += size;
  }
  return batches;
}

} // namespace multiramp::flatten
