#include "lib/Builder/Recorder.h"

#include "lib/Builder/Arithmetic.h"
#include "lib/Builder/Print/Print.h"
#include "lib/Support/Locations.h"
#include "lib/Support/Numbers.h"

#include <algorithm>

using namespace multiramp;
using namespace multiramp::recording;

/// Below the parser's limit on brackets, so that the error has a location.
constexpr size_t maxDepth = 240;

namespace {
struct ScopeWords {
  std::string_view noun;
  std::string_view closer;
};
} // namespace

static ScopeWords wordsFor(ScopeKind kind) {
  constexpr ScopeWords words[] = {{"function", "finish"},
                                  {"loop", "endLoop"},
                                  {"parallel loop", "endParallel"},
                                  {"if", "endIf"},
                                  {"else", "endIf"},
                                  {"while condition", "beginDo"},
                                  {"while loop", "endWhile"},
                                  {"combiner", "endCombiner"}};
  return words[static_cast<size_t>(kind)];
}

std::string Recorder::describe(const Scope &scope) const {
  std::string noun(wordsFor(scope.kind).noun);
  if (scope.location == noLocation)
    return noun;
  return noun + " that begins at " +
         toString(program.locations[scope.location]);
}

void Recorder::failAt(const SourceLocation &place, const std::string &message) {
  if (!error)
    error = Error{prefixFor(place) + message, place};
}

void Recorder::adoptErrorOf(const Recorder &callee) {
  if (!error)
    error = callee.error;
}

void Recorder::seal() {
  isFinished = true;
  if (const Scope &scope = getScope(); scope.kind != ScopeKind::Function)
    failAt(program.locations[scope.location],
           fmt::format("the {} is never closed; it needs {}()",
                       wordsFor(scope.kind).noun, wordsFor(scope.kind).closer));
}

Source Recorder::finish() {
  seal();
  // A function may have been misused after its last call.
  for (const Recorder *callee : collectCallees(program))
    adoptErrorOf(*callee);
  return {error ? "" : print(program), program.name, error};
}

LocationId Recorder::getLocation() {
  if (location == program.locations[noLocation])
    return noLocation;
  if (location != program.locations.back())
    program.locations.push_back(location);
  return program.locations.size() - 1;
}

bool Recorder::sees(ScopeId scope) const {
  const Scope &info = program.scopes[scope];
  return info.isOpen && !info.sequel && !isHiddenFromCombiner(scope);
}

bool Recorder::isHiddenFromCombiner(ScopeId scope) const {
  return std::ranges::any_of(
      program.scopes[scope].reductions, [&](const auto &entry) {
        return program.scopes[entry.second.combiner].isOpen;
      });
}

/// `event` continues "a Value from outside the loop".
static Error makeAssignmentError(bool isOfArray, std::string_view scope,
                                 std::string_view event) {
  return makeError("{} from outside the {} {}, but C++ assigns it only once, "
                   "while the program is recorded; {}",
                   isOfArray ? "an Array" : "a Value", scope, event,
                   isOfArray ? "write the code out for each array, or choose "
                               "between them by a subscript in a variable"
                             : "use Builder::variable, since a variable can "
                               "carry it out of a branch or an iteration");
}

Result<void> Recorder::checkAssignments(const Lineage &handle) {
  AssignmentCheck::Finding escaped = assignments.read(handle);
  if (!escaped)
    return {};
  return makeAssignmentError(escaped->isOfArray,
                             describe(program.scopes[escaped->scope]),
                             "is assigned inside it and used after it");
}

Result<ValueId> Recorder::use(const Value &value) {
  if (std::optional<Literal> literal = Handles::literalOf(value))
    return useAs(value, literal->type, "a literal");
  MULTIRAMP_LET(id, Handles::idOf(value, *this));
  ValueInfo &info = program.values[id];
  Scope &scope = program.scopes[info.scope];
  if (!scope.isOpen)
    return makeError("a value is used outside the {}, which made it; a "
                     "variable can carry it out",
                     describe(scope));
  if (isHiddenFromCombiner(info.scope))
    return makeError("a combiner uses a value of one iteration of its loop");
  MULTIRAMP_TRY(checkAssignments(Handles::lineageOf(value)));
  if (scope.sequel)
    scope.forwarded.insert(id);
  info.isUsed = true;
  return id;
}

Result<ValueId> Recorder::useAs(const Value &value, ScalarType type,
                                std::string_view role) {
  if (std::optional<Literal> literal = Handles::literalOf(value)) {
    MULTIRAMP_TRY(checkAssignments(Handles::lineageOf(value)));
    MULTIRAMP_LET(bits, encodeLiteral(*literal, type));
    return constant(type, bits);
  }
  MULTIRAMP_LET(id, use(value));
  if (typeOf(id) != type)
    return makeError("{} must be {}, not {}; use a cast", role, nameOf(type),
                     nameOf(typeOf(id)));
  return id;
}

Result<ValueId> Recorder::useAsIndex(const Value &value,
                                     std::string_view role) {
  if (std::optional<ScalarType> type = value.getType();
      type && !holdsInteger(*type))
    return makeError("{} must be an integer, not {}", role, nameOf(*type));
  if (Handles::literalOf(value))
    return useAs(value, ScalarType::Index, role);
  MULTIRAMP_LET(id, use(value));
  return emitCast(*this, ScalarType::Index, id);
}

Result<ArrayId> Recorder::use(const Array &array) {
  MULTIRAMP_LET(id, Handles::idOf(array, *this));
  const ArrayInfo &info = program.arrays[id];
  if (isHiddenFromCombiner(info.scope))
    return makeError("a combiner uses {} of one iteration of its loop",
                     info.description);
  if (!sees(info.scope))
    return makeError("{} is used outside the {}, which declares it",
                     info.description, describe(program.scopes[info.scope]));
  MULTIRAMP_TRY(checkAssignments(Handles::lineageOf(array)));
  return id;
}

const ArrayInfo &Recorder::getOwner(ArrayId array) const {
  const ArrayInfo *info = &program.arrays[array];
  while (info->source)
    info = &program.arrays[*info->source];
  return *info;
}

std::optional<int64_t> Recorder::getInteger(ValueId value) const {
  const ValueInfo &info = program.values[value];
  if (!info.constant || holdsFloat(info.type))
    return std::nullopt;
  if (isSignedInteger(info.type))
    return signExtend(storageOf(info.type), *info.constant);
  return *info.constant <= INT64_MAX ? std::optional<int64_t>(*info.constant)
                                     : std::nullopt;
}

ValueId Recorder::constant(ScalarType type, uint64_t bits) {
  bits = truncateBits(storageOf(type), bits);
  auto [entry, isNew] = constants.try_emplace({type, bits});
  if (isNew) {
    entry->second =
        emitInPrologue(type, {"arith.constant " + spellConstant(type, bits)});
    program.values[entry->second].constant = bits;
  }
  return entry->second;
}

ValueId Recorder::addValue(ScalarType type, ScopeId scope) {
  program.values.push_back({type, scope});
  return program.values.size() - 1;
}

ArrayId Recorder::addArray(ArrayInfo array) {
  program.arrays.push_back(std::move(array));
  return program.arrays.size() - 1;
}

void Recorder::add(Statement statement) {
  getScope().statements.push_back(std::move(statement));
}

void Recorder::emit(Operation operation) {
  for (ValueId operand : operation.operands)
    program.values[operand].isUsed = true;
  operation.location = getLocation();
  add(std::move(operation));
}

ValueId Recorder::emit(ScalarType type, Operation operation) {
  ValueId result = addValue(type, getScopeId());
  operation.result = result;
  emit(std::move(operation));
  return result;
}

ValueId Recorder::emitPure(ScalarType type, Operation operation) {
  // The text alone does not tell i32 from u32.
  std::string key = fmt::format("{} {}", nameOf(type), operation.text);
  for (ValueId operand : operation.operands)
    key += " " + std::to_string(operand);
  auto [entry, isNew] = pureValues.try_emplace(std::move(key));
  if (isNew || !sees(program.values[entry->second].scope))
    entry->second = emit(type, std::move(operation));
  return entry->second;
}

ValueId Recorder::emitInPrologue(ScalarType type, Operation operation) {
  ValueId result = addValue(type, functionScope);
  operation.result = result;
  operation.location = getLocation();
  program.prologue.push_back(std::move(operation));
  return result;
}

std::span<const ScopeId> Recorder::scopesInside(ScopeId outer) const {
  // A scope is numbered after those that enclose it.
  return {std::ranges::upper_bound(openScopes, outer), openScopes.end()};
}

bool Recorder::isInCombiner(ScopeId outer) const {
  return std::ranges::any_of(scopesInside(outer), [&](ScopeId scope) {
    return program.scopes[scope].kind == ScopeKind::Combiner;
  });
}

Result<ScopeId> Recorder::open(ScopeKind kind) {
  size_t depth = openScopes.size();
  for (ScopeId scope : openScopes)
    depth += program.scopes[scope].exitingBranches +
             program.scopes[scope].isUnbroken.has_value();
  if (depth > maxDepth)
    return makeError(
        "loops and branches are nested deeper than the limit of {}", maxDepth);
  openScopes.push_back(program.scopes.size());
  program.scopes.push_back({kind, getLocation()});
  assignments.open(kind == ScopeKind::Loop || kind == ScopeKind::Parallel ||
                   kind == ScopeKind::WhileCondition);
  return getScopeId();
}

Result<void> Recorder::expect(ScopeKind kind, std::string_view call) {
  const Scope &scope = getScope();
  if (scope.kind == kind)
    return {};
  if (scope.kind == ScopeKind::Function)
    return makeError("{}() has no open {}", call, wordsFor(kind).noun);
  return makeError("{}() does not match the {}, which needs {}()", call,
                   describe(scope), wordsFor(scope.kind).closer);
}

void Recorder::close() {
  if (AssignmentCheck::Finding escaped = assignments.close()) {
    Scope loop = {getScope().kind, getScope().location};
    if (loop.kind == ScopeKind::WhileCondition)
      loop.kind = ScopeKind::WhileBody;
    fail(makeAssignmentError(escaped->isOfArray, describe(loop),
                             "is used inside it and then assigned for the next "
                             "iteration")
             .message);
  }
  getScope().isOpen = false;
  openScopes.pop_back();
}
