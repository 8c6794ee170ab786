#include "lib/Runtime/Common/LayoutView.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"
#include "multiramp/Signature.h"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <numeric>

namespace multiramp {

/// The product wraps, since `LayoutView::measure` refuses such sizes anyway.
static int64_t nextStride(int64_t stride, int64_t size) {
  return static_cast<int64_t>(static_cast<uint64_t>(stride) * size);
}

void runtime::fillRowMajorStrides(std::span<const int64_t> sizes,
                                  std::vector<int64_t> &strides) {
  strides.assign(sizes.size(), 1);
  for (size_t k = sizes.size(); k-- > 1;)
    strides[k - 1] = nextStride(strides[k], sizes[k]);
}

void Layout::makeRowMajor() { runtime::fillRowMajorStrides(sizes, strides); }

Layout Layout::rowMajor(ElementType type, std::vector<int64_t> sizes,
                        Sign sign) {
  Layout layout{type, std::move(sizes), {}, sign};
  layout.makeRowMajor();
  return layout;
}

Layout Layout::columnMajor(ElementType type, std::vector<int64_t> sizes,
                           Sign sign) {
  std::vector<int64_t> strides(sizes.size(), 1);
  for (size_t k = 1; k < sizes.size(); ++k)
    strides[k] = nextStride(strides[k - 1], sizes[k - 1]);
  return {type, std::move(sizes), std::move(strides), sign};
}

namespace runtime {

static Error tooLarge(const LayoutView &shape) {
  return makeError("an array of sizes {} and strides {} overflows the address "
                   "space",
                   formatList(shape.sizes), formatList(shape.strides));
}

Result<ByteRange> LayoutView::measure() const {
  if (!isValid(type))
    return makeError("unknown element type {}", static_cast<int>(type));
  if (!isValid(type, sign))
    return makeError("elements of {} cannot have that sign", toString(type));
  if (sizes.size() != strides.size())
    return makeError("{} sizes but {} strides", sizes.size(), strides.size());
  bool isEmpty = false;
  for (int64_t size : sizes) {
    if (size < 0)
      return makeError("a size is negative: {}", size);
    isEmpty |= size == 0;
  }
  if (isEmpty)
    return ByteRange{};

  auto element = static_cast<int64_t>(byteSize(type));
  int64_t total = element;
  ByteRange span{0, element};
  for (size_t k = 0; k < sizes.size(); ++k) {
    int64_t reach = sizes[k] - 1;
    if (!multiplyWithinLimit(total, sizes[k]) ||
        !multiplyWithinLimit(reach, strides[k]) ||
        !multiplyWithinLimit(reach, element))
      return tooLarge(*this);
    (reach < 0 ? span.begin : span.end) += reach;
    if (span.size() >= kMaxBytes)
      return tooLarge(*this);
  }
  return span;
}

int64_t LayoutView::countElements() const {
  int64_t count = 1;
  for (int64_t size : sizes)
    count = nextStride(count, size);
  return count;
}

/// How many leading dimensions lie outside the innermost contiguous run, whose
/// length is left in `runElements`.
static size_t countOuterDimensions(const LayoutView &shape,
                                   int64_t &runElements) {
  size_t outer = shape.sizes.size();
  for (runElements = 1; outer > 0; --outer) {
    if (shape.sizes[outer - 1] != 1 && shape.strides[outer - 1] != runElements)
      break;
    runElements = nextStride(runElements, shape.sizes[outer - 1]);
  }
  return outer;
}

bool LayoutView::isRowMajor() const {
  int64_t runElements;
  return countOuterDimensions(*this, runElements) == 0 || countElements() == 0;
}

bool LayoutView::fillsItsSpan() const {
  int64_t count = countElements();
  for (int64_t filled = 1; filled < count;) {
    size_t k = 0;
    while (k < sizes.size() &&
           (sizes[k] == 1 || std::abs(strides[k]) != filled))
      ++k;
    if (k == sizes.size())
      return false;
    filled *= sizes[k];
  }
  return true;
}

void LayoutView::forEachRun(const RunVisitor &visit) const {
  int64_t total = countBytes(), runElements;
  std::vector<int64_t> index(countOuterDimensions(*this, runElements));
  auto element = static_cast<int64_t>(byteSize(type));
  for (int64_t position = 0; position < total;
       position += runElements * element) {
    int64_t first = std::inner_product(index.begin(), index.end(),
                                       strides.begin(), int64_t{0});
    visit({first * element, (first + runElements) * element}, position);
    for (size_t k = index.size(); k-- > 0; index[k] = 0)
      if (++index[k] < sizes[k])
        break;
  }
}

namespace {
/// Decides whether `target` is a sum of `step * x` with 0 <= x <= most, one
/// term for each step, by trying the largest steps first.
class SumSearch {
public:
  /// `sign` is that of the array's side of the equation.
  void addArray(const LayoutView &shape, int64_t sign) {
    auto element = static_cast<int64_t>(byteSize(shape.type));
    addTerm(sign, element - 1);
    for (size_t k = 0; k < shape.sizes.size(); ++k)
      if (shape.sizes[k] > 1)
        addTerm(sign * shape.strides[k] * element, shape.sizes[k] - 1);
  }

  bool reaches(int64_t target) { return search(terms.begin(), target + bias); }

private:
  using StrideTerms = std::map<int64_t, int64_t, std::greater<>>;

  /// A negative step counts down from its far end instead.
  void addTerm(int64_t step, int64_t most) {
    if (step < 0)
      bias -= step * most;
    if (step != 0 && most != 0)
      terms[std::abs(step)] += most;
  }

  bool search(StrideTerms::const_iterator term, int64_t target) {
    if (term == terms.end() || target <= 0)
      return target == 0;
    auto [step, most] = *term++;
    int64_t restReach = 0;
    for (auto rest = term; rest != terms.end(); ++rest)
      restReach += rest->first * rest->second;
    for (int64_t x = std::min(most, target / step);
         x >= 0 && target - step * x <= restReach && --budget > 0; --x)
      if (search(term, target - step * x))
        return true;
    return false;
  }

  StrideTerms terms;
  int64_t bias = 0;
  int budget = 1000;
};
} // namespace

bool certainlyOverlap(const LayoutView &a, const LayoutView &b,
                      int64_t distance) {
  if (a.countElements() == 0 || b.countElements() == 0)
    return false;
  SumSearch search;
  search.addArray(a, 1);
  search.addArray(b, -1);
  return distance == 0 || search.reaches(distance);
}

std::string formatList(std::span<const int64_t> values) {
  std::string text;
  for (int64_t value : values)
    text += (text.empty() ? "" : ", ") +
            (value == kDynamic ? "?" : std::to_string(value));
  return "[" + text + "]";
}

} // namespace runtime
} // namespace multiramp
