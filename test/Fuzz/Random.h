#ifndef MULTIRAMP_TEST_FUZZ_RANDOM_H
#define MULTIRAMP_TEST_FUZZ_RANDOM_H

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <random>

namespace multiramp::fuzz {

/// Seeded choices. It avoids the standard distributions, whose results differ
/// between libraries.
class Random {
public:
  explicit Random(uint64_t seed) : engine(seed) {}

  uint64_t bits() { return engine(); }
  /// Both ends are included.
  int64_t between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine() % (high - low + 1));
  }
  bool percent(int chance) { return between(0, 99) < chance; }

  template <typename T>
  T oneOf(std::initializer_list<T> choices) {
    return pick(choices);
  }
  /// `choices` must not be empty.
  template <typename Range>
  auto pick(const Range &choices) {
    return *std::next(std::begin(choices), engine() % std::size(choices));
  }
  template <typename Range>
  void shuffle(Range &range) {
    for (size_t k = range.size(); k > 1; --k)
      std::swap(range[k - 1], range[engine() % k]);
  }

  template <typename T>
  struct Option {
    int weight;
    std::function<T()> make;
  };
  /// Runs one option, each with a chance in proportion to its weight.
  template <typename T = void>
  T choose(std::initializer_list<Option<T>> options) {
    int total = 0;
    for (const Option<T> &option : options)
      total += option.weight;
    const Option<T> *chosen = options.begin();
    for (int64_t rest = between(0, total - 1); rest >= chosen->weight; ++chosen)
      rest -= chosen->weight;
    return chosen->make();
  }

private:
  std::mt19937_64 engine;
};

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_RANDOM_H
