// What a Builder has recorded: a tree of checked statements, in which variables
// are still read and assigned.

#ifndef MULTIRAMP_LIB_BUILDER_PROGRAM_H
#define MULTIRAMP_LIB_BUILDER_PROGRAM_H

#include "multiramp/Builder/Ops.h"
#include "multiramp/DeviceInfo.h"
#include "multiramp/Result.h"

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace multiramp::recording {

/// Positions in the tables of a `Program`.
using ValueId = uint32_t;
using ArrayId = uint32_t;
using ScopeId = uint32_t;
using LocationId = uint32_t;

inline constexpr ScopeId functionScope = 0;
inline constexpr LocationId noLocation = 0;

struct ValueInfo {
  ScalarType type;
  ScopeId scope;
  /// The bits of a constant.
  std::optional<uint64_t> constant = {};
  bool isUsed = false;
};

enum class ArrayKind : uint8_t { Input, Output, Scratch, Local, Variable };

struct ArrayInfo {
  ArrayKind kind;
  ScalarType type;
  ScopeId scope;
  /// For messages, as in "the input 'A'".
  std::string description;
  /// Indices.
  std::vector<ValueId> sizes = {};
  std::string memrefType = {};
};

/// An op without regions. In its text, each `$` stands for the next operand.
struct Operation {
  std::string text;
  std::vector<ValueId> operands = {};
  std::optional<ValueId> result = {};
  /// For an op with two results: which of them is `result`.
  std::optional<int> positionInPair = {};
  /// It is left out unless its result is used.
  bool isRemovable = false;
  LocationId location = noLocation;
};

/// The text of an op that changes only the sign of its operand's type. MLIR's
/// integers have none, so nothing is printed.
inline constexpr std::string_view sameValue = "$";

struct Read {
  ValueId result;
  ArrayId variable;
};

struct Assignment {
  ArrayId variable;
  ValueId value;
};

struct Nested {
  ScopeId scope;
};

using Statement = std::variant<Operation, Read, Assignment, Nested>;

/// Each iteration of a parallel loop updates a variable `partial` of its own,
/// and `combiner` joins those into a variable from outside.
struct Reduction {
  ArrayId partial;
  ScopeId combiner;
  /// Absent for the user's combiner.
  std::optional<Op> op = {};
  std::optional<ValueId> identity = {};
};

enum class ScopeKind : uint8_t {
  Function,
  Loop,
  Parallel,
  Then,
  Else,
  WhileCondition,
  WhileBody,
  Combiner,
};

struct Scope {
  ScopeKind kind;
  LocationId location = noLocation;
  bool isOpen = true;
  std::vector<Statement> statements = {};

  /// A loop's counters, or a combiner's two operands.
  std::vector<ValueId> arguments = {};
  std::vector<ValueId> begins = {}, ends = {}, steps = {};
  std::vector<int64_t> lanes = {};
  /// A condition, or what a combiner gives.
  ValueId value = 0;
  /// The `Else` of a `Then`, or the body of a `WhileCondition`.
  std::optional<ScopeId> sequel = {};

  /// The variables from outside that it assigns, or as a parallel loop reads.
  std::set<ArrayId> assigned = {}, read = {};
  /// Of a parallel loop, by the variable from outside.
  std::map<ArrayId, Reduction> reductions = {};
  /// Of a combiner that is no reduction: the variable that takes its value.
  std::optional<ArrayId> target = {};
  /// The values of a `WhileCondition` that its body uses.
  std::set<ValueId> forwarded = {};
  /// Scratch arrays to free at its end.
  std::vector<ArrayId> allocations = {};
};

struct ParameterInfo {
  bool isArray;
  /// A `ValueId` or an `ArrayId`.
  uint32_t id;
  std::string name;
  bool noalias;
  LocationId location;
};

struct Program {
  std::string name;
  bool isHandScheduled = false;
  std::optional<Size3> groupSize;

  std::vector<ParameterInfo> parameters;
  std::vector<ArrayId> locals;
  std::vector<ValueId> results;
  /// Constants and the sizes of parameters, which every scope can use.
  std::vector<Operation> prologue;

  // References into these stay valid as they grow.
  std::deque<ValueInfo> values;
  std::deque<ArrayInfo> arrays;
  std::deque<Scope> scopes = {Scope{ScopeKind::Function}};
  std::vector<SourceLocation> locations = {SourceLocation{}};
};

/// The array's name in the printed program.
inline std::string spellArray(ArrayId array) {
  return "%m" + std::to_string(array);
}

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_PROGRAM_H
