// The text and the arguments of a random function, as they are built up.

#ifndef MULTIRAMP_TEST_UNIT_FLATTENRAMPS_PROGRAMWRITER_H
#define MULTIRAMP_TEST_UNIT_FLATTENRAMPS_PROGRAMWRITER_H

#include "test/Unit/FlattenRamps/RandomProgram.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <random>

namespace multiramp::test {

using Numbers = std::vector<int64_t>;

/// A vector type.
struct Tile {
  Numbers shape;
  std::string element;

  int64_t lanes() const;
  bool isFloat() const { return element[0] == 'f'; }
  Tile of(std::string other) const { return {shape, std::move(other)}; }
  std::string str() const;
  bool operator==(const Tile &) const = default;
};

std::string listOf(const Numbers &numbers);

/// A buffer, with subscripts and a mask for it.
struct Access {
  std::string memref;
  std::string memrefType;
  /// Several sets of subscripts, which differ by small constants.
  std::vector<std::string> subscripts;
  std::string subscriptTypes;
  std::string mask;

  /// What follows the value in a store, or the name in a load.
  std::string str(size_t neighbour, const Tile &tile,
                  const std::string &flags = "") const;
};

class ProgramWriter {
public:
  explicit ProgramWriter(uint64_t seed) : random(seed) {}

  int64_t below(int64_t limit) { return random() % limit; }
  bool oneIn(int64_t chances) { return below(chances) == 0; }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  template <typename... Args>
  void line(const char *format, Args &&...args) {
    body += llvm::formatv(false, format, args...).str() + "\n";
  }

  /// Writes an op with one result, and returns the result's name.
  template <typename... Args>
  std::string define(const char *format, Args &&...args) {
    std::string name = newName();
    body += name + " = ";
    line(format, args...);
    return name;
  }

  std::string newName() { return "%v" + std::to_string(names++); }

  /// An index that the compiler cannot see.
  std::string runTime(int64_t value);
  std::string ramp(int64_t base, const Numbers &shape, const Numbers &strides);
  Access access(const Tile &tile);
  RandomProgram finish();

private:
  /// A vector in the program, and the lanes that it will have.
  struct Known {
    std::string name;
    Numbers lanes;
  };

  std::string buffer(const std::string &type, RandomBuffer contents);
  RandomBuffer randomElements(const std::string &element, const Numbers &sizes,
                              const Numbers &strides);
  Known table(const Tile &tile, int64_t limit);
  Known spread(const Known &line, const Tile &tile, size_t dim);
  Known edgeMask(const Tile &tile);
  Known mask(const Numbers &shape);
  Numbers randomStrides(const Numbers &shape, size_t neighbours);

  std::mt19937_64 random;
  int names = 0;
  std::vector<std::string> parameters;
  std::string body;
  RandomProgram program;
};

} // namespace multiramp::test

#endif // MULTIRAMP_TEST_UNIT_FLATTENRAMPS_PROGRAMWRITER_H
