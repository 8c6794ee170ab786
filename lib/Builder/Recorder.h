// The state behind a Builder and its handles: the program so far, the scopes
// that are open, and the first error.

#ifndef MULTIRAMP_LIB_BUILDER_RECORDER_H
#define MULTIRAMP_LIB_BUILDER_RECORDER_H

#include "lib/Builder/AssignmentCheck.h"
#include "lib/Builder/Program.h"
#include "lib/Builder/Types.h"
#include "lib/Support/Errors.h"
#include "multiramp/Builder.h"

#include <fmt/format.h>

#include <span>
#include <unordered_map>

namespace multiramp::recording {

/// The private parts of the public handles.
struct Handles {
  static Builder builderOf(std::shared_ptr<Recorder> recorder) {
    return Builder(std::move(recorder));
  }
  template <typename Handle>
  static const std::shared_ptr<Recorder> &recorderOf(const Handle &handle) {
    return handle.recorder;
  }

  template <typename Handle>
  static const Lineage &lineageOf(const Handle &handle) {
    return handle.lineage;
  }

  static std::optional<Literal> literalOf(const Value &value) {
    if (value.kind != Value::Kind::Literal)
      return std::nullopt;
    return Literal{value.type, value.bits};
  }
  /// What an operator gives if no operand has a builder to report to.
  static Value withoutBuilder(std::span<const Value> operands);
  /// `value` is no literal.
  static Result<ValueId> idOf(const Value &value, const Recorder &recorder);
  static Result<ArrayId> idOf(const Array &array, const Recorder &recorder);

  /// Without an id, the handle stands for the outcome of an error.
  static Value makeValue(Recorder &recorder, std::optional<ValueId> id);
  static Array makeArray(Recorder &recorder, std::optional<ArrayId> id);
};

class Recorder : public std::enable_shared_from_this<Recorder> {
public:
  Program program;
  FloatMode floatMode = FloatMode::Exact;
  /// It also counts those that an error has kept out of the program.
  size_t declaredResults = 0;

  /// Runs `step` unless there has been an error, and keeps the one it returns.
  template <typename Step>
  void record(Step step) {
    if (isFinished)
      fail(program.isCallee ? "a function is added to after its first call"
                            : "the builder is used after finish()");
    if (error)
      return;
    if (Result<void> done = step(); !done)
      fail(done.error().message);
  }
  template <typename Step>
  Value recordValue(Step step) {
    return Handles::makeValue(*this, recordId(step));
  }
  /// There are `count` even after an error, so that the caller can carry on.
  template <typename Step>
  Values recordValues(size_t count, Step step) {
    std::vector<std::optional<ValueId>> ids(count);
    record([&]() -> Result<void> {
      MULTIRAMP_LET(made, step());
      ids.assign(made.begin(), made.end());
      return {};
    });
    Values values;
    for (std::optional<ValueId> id : ids)
      values.push_back(Handles::makeValue(*this, id));
    return values;
  }
  template <typename Step>
  Array recordArray(Step step) {
    return Handles::makeArray(*this, recordId(step));
  }

  void fail(const std::string &message) { failAt(location, message); }
  const std::optional<Error> &getError() const { return error; }
  /// Takes over the error of `callee`, with its location.
  void adoptErrorOf(const Recorder &callee);

  /// Nothing can be added afterwards.
  void seal();
  bool isSealed() const { return isFinished; }
  Source finish();

  void setLocation(SourceLocation newLocation) {
    location = std::move(newLocation);
  }
  LocationId getLocation();

  //===--- Operands. Each checks that the handle can be used here. ---===//

  /// A literal gets its C++ type.
  Result<ValueId> use(const Value &value);
  /// `role` names the operand in an error, as in "a condition".
  Result<ValueId> useAs(const Value &value, ScalarType type,
                        std::string_view role);
  /// Converts an integer of any type.
  Result<ValueId> useAsIndex(const Value &value, std::string_view role);
  Result<ArrayId> use(const Array &array);

  ScalarType typeOf(ValueId value) const { return program.values[value].type; }
  /// The array that `array` is, or is a view of.
  const ArrayInfo &getOwner(ArrayId array) const;
  /// The value of an integer constant, if its type's sign lets it fit.
  std::optional<int64_t> getInteger(ValueId value) const;

  //===--- Statements ---===//

  /// `bits` is truncated to the type.
  ValueId constant(ScalarType type, uint64_t bits);
  ValueId addValue(ScalarType type, ScopeId scope);
  ArrayId addArray(ArrayInfo array);
  void add(Statement statement);
  /// Adds an op that has no result.
  void emit(Operation operation);
  ValueId emit(ScalarType type, Operation operation);
  /// For an op whose result depends on its operands alone. It reuses an equal
  /// one, so that the passes see `a[f(i)] = a[f(i)] + 1` as one element.
  ValueId emitPure(ScalarType type, Operation operation);
  ValueId emitInPrologue(ScalarType type, Operation operation);

  //===--- Scopes ---===//

  ScopeId getScopeId() const { return openScopes.back(); }
  Scope &getScope() { return program.scopes[getScopeId()]; }
  /// The open scopes inside `outer`, outermost first.
  std::span<const ScopeId> scopesInside(ScopeId outer) const;
  /// Whether a combiner lies between `outer` and this point.
  bool isInCombiner(ScopeId outer = functionScope) const;

  /// Opens a scope, which is not yet a statement of the enclosing one.
  Result<ScopeId> open(ScopeKind kind);
  /// Refuses `call` unless the innermost scope is of this kind.
  Result<void> expect(ScopeKind kind, std::string_view call);
  /// Fails if a loop relies on an assignment to a handle from outside it.
  void close();

private:
  template <typename Step>
  std::optional<uint32_t> recordId(Step step) {
    std::optional<uint32_t> id;
    record([&]() -> Result<void> {
      MULTIRAMP_LET(made, step());
      id = made;
      return {};
    });
    return id;
  }

  void failAt(const SourceLocation &place, const std::string &message);
  /// Refuses a handle whose assignment the control flow would have to decide.
  Result<void> checkAssignments(const Lineage &handle);
  /// Whether a statement here can name what `scope` defines.
  bool sees(ScopeId scope) const;
  /// Whether `scope` is the body of the loop that this point is a combiner of.
  bool isHiddenFromCombiner(ScopeId scope) const;
  /// As in "loop that begins at f.dsl:3:1".
  std::string describe(const Scope &scope) const;

  std::vector<ScopeId> openScopes = {functionScope};
  AssignmentCheck assignments;
  SourceLocation location;
  std::optional<Error> error;
  bool isFinished = false;
  std::map<std::pair<ScalarType, uint64_t>, ValueId> constants;
  std::unordered_map<std::string, ValueId> pureValues;
};

/// The functions that `program` calls, directly or not, each once.
std::vector<const Recorder *> collectCallees(const Program &program);

} // namespace multiramp::recording

#endif // MULTIRAMP_LIB_BUILDER_RECORDER_H
