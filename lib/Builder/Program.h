// What a Builder has recorded: a tree of checked statements, in which variables
// are still read and assigned.

#ifndef MULTIRAMP_LIB_BUILDER_PROGRAM_H
#define MULTIRAMP_LIB_BUILDER_PROGRAM_H

#include "multiramp/Builder/Ops.h"
#include "multiramp/DeviceInfo.h"
#include "multiramp/Result.h"

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

namespace multiramp::recording {

class Recorder;
struct Program;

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

/// A view has the kind of the array that it shows.
enum class ArrayKind : uint8_t {
  Input,
  Output,
  Scratch,
  Local,
  Table,
  Variable
};

/// Gives the subscripts in a view's source, from those in the view.
using SubscriptMap =
    std::function<std::vector<ValueId>(Recorder &, std::vector<ValueId>)>;

struct ArrayInfo {
  ArrayKind kind;
  ScalarType type;
  ScopeId scope;
  /// For messages, as in "the input 'A'".
  std::string description;
  /// Indices.
  std::vector<ValueId> sizes = {};
  /// Empty for a computed view, which ComputedViews.h describes.
  std::string memrefType = {};
  /// The memref has the identity layout.
  bool isRowMajor = false;
  /// A scratch array that outlives its function, and is not freed there.
  bool isReturned = false;

  /// Of a view: the array that it was taken from.
  std::optional<ArrayId> source = {};
  size_t viewDepth = 0;
  /// Of a computed view, unless it only changes the type of the elements.
  SubscriptMap toSource = {};

  bool isComputed() const { return source && memrefType.empty(); }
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

/// The start of a scratch array, which lasts to the end of its scope.
struct Allocation {
  ArrayId array;
  std::vector<ValueId> dynamicSizes;
  bool fitsOnStack;
  LocationId location;
};

struct ValueOrArray {
  bool isArray;
  /// A `ValueId` or an `ArrayId`.
  uint32_t id;
};

/// The arrays among its results are scratch arrays of the caller.
struct FunctionCall {
  const Program *callee;
  std::vector<ValueOrArray> arguments, results;
  LocationId location;
};

/// A `break` or a `continue`: it skips the rest of the iteration.
struct Exit {};

using Statement = std::variant<Operation, Read, Assignment, Nested, Allocation,
                               FunctionCall, Exit>;

/// Each iteration of a parallel loop updates a variable `partial` of its own,
/// and `combiner` joins those into a variable from outside. Several reductions
/// may share a combiner.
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

  /// A loop's counters, or a combiner's left operands and then its right
  /// ones.
  std::vector<ValueId> arguments = {};
  std::vector<ValueId> begins = {}, ends = {}, steps = {};
  std::vector<int64_t> lanes = {};
  /// A parallel loop that is printed as serial loops, which has the same
  /// result.
  bool runsInOrder = false;
  ValueId condition = 0;
  /// The `Else` of a `Then`, or the body of a `WhileCondition`.
  std::optional<ScopeId> sequel = {};

  /// The variables from outside that it assigns, or as a parallel loop reads.
  std::set<ArrayId> assigned = {}, read = {};
  /// Its own variables.
  std::vector<ArrayId> declared = {};
  /// Of a parallel loop, by the variable from outside.
  std::map<ArrayId, Reduction> reductions = {};
  /// Of a combiner: its variables, and the value that it gives each.
  std::vector<ArrayId> targets = {};
  std::vector<ValueId> combined = {};
  /// The values of a `WhileCondition` that its body uses.
  std::set<ValueId> forwarded = {};

  /// Of the body of a loop that has an `Exit`, and of each branch on the way
  /// to one: a variable that is true until the iteration has reached an
  /// `Exit`.
  std::optional<ArrayId> isRunning = {};
  /// Of the body of a loop that has a `break`: a variable from outside the
  /// loop that is true until then.
  std::optional<ArrayId> isUnbroken = {};
  /// Its branches that lead to an `Exit`. What follows each is nested deeper.
  size_t exitingBranches = 0;
};

struct ParameterInfo : ValueOrArray {
  std::string name;
  bool noalias;
  LocationId location;
};

struct TableInfo {
  ArrayId array;
  /// As in "dense<[true, false]>".
  std::string contents;
};

struct Program {
  std::string name;
  bool isHandScheduled = false;
  /// It is called by other programs, and not compiled by itself.
  bool isCallee = false;
  std::optional<Size3> groupSize;

  std::vector<ParameterInfo> parameters;
  std::vector<ArrayId> locals;
  std::vector<TableInfo> tables;
  std::vector<ValueOrArray> results;
  /// Constants and the sizes of parameters, which every scope can use.
  std::vector<Operation> prologue;

  /// The function of each of its calls.
  std::vector<std::shared_ptr<const Recorder>> callees;
  /// These three cover its callees too.
  size_t callDepth = 0;
  bool assertsOrPrints = false;
  /// It stores part of an element of a parameter, by rewriting all of it.
  bool storesParts = false;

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
