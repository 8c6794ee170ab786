#ifndef MULTIRAMP_TOOLS_BENCH_OPERANDS_H
#define MULTIRAMP_TOOLS_BENCH_OPERANDS_H

#include "multiramp/Argument.h"
#include "tools/Harness/Compare.h"
#include "tools/bench/Timing.h"

#include <cstdlib>
#include <memory>

namespace multiramp::bench {

/// The arguments of one call. All contenders of a row work in this one memory,
/// so that none is luckier than another with the caches.
class Operands {
public:
  /// `words` are those of ir-run, and three for integers in [0, K). Those of
  /// below:K:SHAPE are random. A sparse matrix has offsets:K:SHAPE, which are
  /// sorted, and diagonal:K:SHAPE, which rise within a band.
  static Result<Operands> make(const Signature &signature,
                               const std::string &words);

  /// The array of a parameter. A scalar is an array of rank 0.
  template <typename T = void>
  T *get(size_t position) const {
    return reinterpret_cast<T *>(places[position].data);
  }
  const Layout &getLayout(size_t position) const {
    return places[position].layout;
  }
  const Signature &getSignature() const { return signature; }

  /// For the entry of a CPU artifact.
  const void *getBlock() const { return block.data(); }
  /// For `Queue::call`.
  std::vector<Argument> getArguments() const;
  std::vector<Argument> getResults() const;

  /// Puts back what calls have written.
  void restore() const;

  /// Runs each contender on fresh operands, and fails unless all leave the
  /// same. It takes two different names to make a check.
  Result<void> checkAgreement(std::span<const Contender> contenders,
                              tools::Tolerance tolerance = {}) const;

private:
  /// Of a parameter or a result.
  struct Place {
    tools::Array initial;
    Layout layout;
    bool isWritten = false;
    std::byte *data = nullptr;
  };
  struct Free {
    void operator()(std::byte *bytes) const { std::free(bytes); }
  };

  void addPlace(tools::Array array, bool isWritten);
  Result<void> allocate();
  void fillBlock();
  std::vector<tools::Output> read() const;

  Signature signature;
  std::vector<Place> places;
  std::unique_ptr<std::byte, Free> memory;
  std::vector<std::byte> block;
};

} // namespace multiramp::bench

#endif // MULTIRAMP_TOOLS_BENCH_OPERANDS_H
