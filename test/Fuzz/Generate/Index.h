#ifndef MULTIRAMP_TEST_FUZZ_GENERATE_INDEX_H
#define MULTIRAMP_TEST_FUZZ_GENERATE_INDEX_H

#include "test/Fuzz/Generate/Writer.h"

#include <memory>

namespace multiramp::fuzz {

/// An index expression, with bounds on the values that it takes in the one run
/// that the case makes. They are what keeps subscripts in bounds.
class Index {
public:
  /// What the affine dialect takes a variable for.
  enum class Role { Symbol, Dimension, Neither };
  enum class Kind {
    Constant,
    Variable,
    Add,
    Subtract,
    Multiply,
    Min,
    Max,
    // The right-hand side of these is a positive constant or symbol.
    FloorDiv,
    CeilDiv,
    TruncatingDiv,
    Mod,
    Remainder,
  };

  Index(int64_t constant);
  Index(std::string name, Role role, int64_t low, int64_t high);
  Index(Kind kind, const Index &lhs, const Index &rhs);

  friend Index operator+(const Index &lhs, const Index &rhs);
  friend Index operator-(const Index &lhs, const Index &rhs);
  friend Index operator*(const Index &lhs, const Index &rhs);

  /// Whether they are one variable.
  bool operator==(const Index &other) const {
    return kind == Kind::Variable && name == other.name;
  }

  /// The same expression, where a guard has narrowed its values.
  Index within(int64_t newLow, int64_t newHigh) const;

  /// Of a variable.
  const std::string &getName() const { return name; }
  int64_t span() const { return high - low + 1; }
  bool isConstant() const { return kind == Kind::Constant; }
  bool isAffine() const;

  /// Writes `arith` ops that compute it, in some integer type that is wide
  /// enough, and returns an `index` value.
  std::string write(Writer &writer) const;

  int64_t low;
  int64_t high;

private:
  friend class AffineOperands;
  friend class IndexWriter;

  bool isSymbolic() const;
  /// The greatest magnitude of any of its parts.
  int64_t magnitude() const;

  Kind kind;
  std::string name;
  Role role = Role::Symbol;
  std::shared_ptr<const Index> lhs;
  std::shared_ptr<const Index> rhs;
};

/// Prints affine expressions, and collects the values that they use.
class AffineOperands {
public:
  /// In terms of d0, s0 and so on.
  std::string print(const Index &index) { return print(index, false); }
  /// In terms of the values themselves, as in `affine.load`.
  std::string printInline(const Index &index) { return print(index, true); }

  /// `keyword<(d0)[s0] separator (results)>(%i)[%n]`
  std::string apply(llvm::StringRef keyword, llvm::StringRef separator,
                    llvm::ArrayRef<std::string> results) const;
  static std::string map(llvm::ArrayRef<Index> results);

private:
  std::string print(const Index &index, bool isInline);

  std::vector<std::string> dimensions;
  std::vector<std::string> symbols;
};

bool allAffine(llvm::ArrayRef<Index> indices);

/// A new argument that the case sets to `value`, or an earlier one that has it.
Index symbol(Writer &writer, int64_t value);

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_GENERATE_INDEX_H
