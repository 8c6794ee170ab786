#ifndef MULTIRAMP_TEST_FUZZ_GENERATE_BUFFERS_H
#define MULTIRAMP_TEST_FUZZ_GENERATE_BUFFERS_H

#include "test/Fuzz/Generate/Index.h"

#include <deque>

namespace multiramp::fuzz {

enum class Contents {
  /// Any values, and any store may change them.
  Any,
  /// Whole numbers from -2 to 2, never written.
  Small,
  /// The same at first. Only exact terms are added to them.
  Sums,
  /// Integers from 0 to `kLargestSubscript`, never written.
  Subscripts,
  /// The same from 1.
  Divisors,
};

inline constexpr int64_t kLargestSmall = 2;
inline constexpr int64_t kLargestSubscript = 6;

/// A size, stride or offset, and whether a type or an op spells it out.
struct Extent {
  int64_t value;
  bool isStatic = true;
};
using Extents = llvm::SmallVector<Extent, 4>;

struct Buffer {
  std::string type() const;
  /// Of dimension `k`: a constant or a `memref.dim`.
  Index size(Writer &writer, size_t k) const;

  std::string name;
  ElementType element;
  Contents contents;
  Extents sizes;
  Extents strides = {};
  Extent offset = {0};
  bool isIdentity = true;
};

/// One element of a buffer.
struct Access {
  const Buffer *buffer;
  std::vector<Index> subscripts;
};

Value writeLoad(Writer &writer, const Access &access);
void writeStore(Writer &writer, const Value &value, const Access &access);
/// `%buffer[%i, %j]`
std::string writeElement(Writer &writer, const Access &access);

/// A number for a buffer of those contents.
Number randomNumber(Random &random, ElementType type, Contents contents);

/// Declares the buffers of a case, and the memory behind them.
class Buffers {
public:
  /// Without `isNoAlias`, arguments sometimes overlap.
  Buffers(Writer &writer, bool isNoAlias)
      : writer(writer), random(writer.random), isNoAlias(isNoAlias) {}

  /// A dense argument.
  const Buffer *argument(ElementType type, Contents contents,
                         const Sizes &sizes);
  /// An argument of some layout, a view of one, or a global.
  const Buffer *any(ElementType type, Contents contents, const Sizes &sizes);
  /// Writes a `memref.alloca` or `memref.alloc`, which the caller must fill.
  const Buffer *local(llvm::StringRef op, ElementType type, const Sizes &sizes);

  /// Fills in the storages and the memory.
  void finish(Case &test);

private:
  struct Pool {
    ElementType type;
    Contents contents;
    int64_t elements = 0;
  };

  Buffer dense(ElementType type, Contents contents, const Sizes &sizes,
               int staticPercent);
  const Buffer *pass(Buffer buffer);
  const Buffer *defineView(Buffer view, llvm::StringRef op,
                           const Buffer &source, llvm::StringRef operands,
                           llvm::StringRef link = "to");
  std::string operand(Extent extent);

  const Buffer *strided(ElementType type, Contents contents,
                        const Sizes &sizes);
  const Buffer *subview(ElementType type, Contents contents,
                        const Sizes &sizes);
  const Buffer *reshaped(ElementType type, Contents contents,
                         const Sizes &sizes);
  const Buffer *transposed(ElementType type, Contents contents, Sizes sizes);
  const Buffer *reinterpreted(ElementType type, Contents contents,
                              const Sizes &sizes);
  const Buffer *global(ElementType type, Contents contents, const Sizes &sizes);

  Writer &writer;
  Random &random;
  bool isNoAlias;
  std::deque<Buffer> buffers;
  /// The arguments that further subviews may be taken of.
  std::vector<const Buffer *> roots;
  std::vector<Pool> pools;
};

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_GENERATE_BUFFERS_H
