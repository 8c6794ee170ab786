#include "lib/Ramp/Distribution.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <array>

using namespace multiramp;
using llvm::ArrayRef;
using llvm::FailureOr;
using llvm::SmallVector;

static Distribution splitDigits(ArrayRef<Dimension> digits, int64_t itemCount) {
  size_t count = 0;
  for (int64_t items = 1; items < itemCount; ++count)
    items *= digits[count].lanes;
  return {MultiRamp(0, digits.take_front(count)),
          MultiRamp(0, digits.drop_front(count))};
}

Distribution Distribution::fromPairs(ArrayRef<int64_t> pairs,
                                     int64_t itemCount) {
  Dimensions digits;
  for (; !pairs.empty(); pairs = pairs.drop_front(2))
    digits.push_back({pairs[1], pairs[0]});
  return splitDigits(digits, itemCount);
}

FailureOr<Distribution> Distribution::read(const MultiRamp &ramp) const {
  Dimensions digits(items.dims());
  llvm::append_range(digits, registers.dims());
  FailureOr<MultiRamp> composed = ramp.compose(MultiRamp(0, digits));
  if (failed(composed))
    return llvm::failure();
  return splitDigits(composed->dims(), items.lanes());
}

int64_t multiramp::countBankPasses(const MultiRamp &elements,
                                   int64_t elementBytes, int64_t accessBytes) {
  constexpr int64_t banks = 32, bankBytes = 4;
  int64_t wordsEach = std::max<int64_t>(accessBytes / bankBytes, 1);
  SmallVector<int64_t> offsets = *elements.constantOffsets();

  // The items that could fill one pass are served together. Each pass gives
  // one word from each bank, to any number of them.
  int64_t passes = 0;
  for (ArrayRef<int64_t> left = offsets; !left.empty();) {
    ArrayRef<int64_t> served = left.take_front(banks / wordsEach);
    left = left.drop_front(served.size());
    SmallVector<int64_t, banks> words;
    for (int64_t offset : served)
      for (int64_t word : llvm::seq(wordsEach))
        words.push_back(offset * elementBytes / bankBytes + word);
    llvm::sort(words);
    words.erase(llvm::unique(words), words.end());
    std::array<int64_t, banks> load = {};
    for (int64_t word : words)
      ++load[word % banks];
    passes += *llvm::max_element(load);
  }
  return passes;
}
