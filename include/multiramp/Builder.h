// Writes a program from C++, for `JIT::compile`.
//
//   mr::Builder b("saxpy");
//   mr::Value a = b.scalar<float>();
//   mr::Array x = b.input<float>(1), y = b.output<float>(1);
//   b.parallel(y.dim(0), mr::lanes(16), [&](mr::Value i) {
//     y(i) += a * x(i);
//   });
//   auto kernel = jit.compile(b.finish(), device);

#ifndef MULTIRAMP_BUILDER_H
#define MULTIRAMP_BUILDER_H

#include "multiramp/Builder/Array.h"
#include "multiramp/Builder/Operators.h"
#include "multiramp/Builder/Ops.h"
#include "multiramp/Builder/Shapes.h"
#include "multiramp/Builder/Value.h"
#include "multiramp/DeviceInfo.h"
#include "multiramp/Result.h"
#include "multiramp/Source.h"

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace multiramp::inline builder {

/// Records one function, in the order of the calls.
///
/// No call needs a check. The first misuse is kept, with the location that was
/// set at the time; later calls do nothing, and `finish` passes the error on.
///
/// It is a shared handle, and its values and arrays may outlive it. One thread
/// uses all of them at a time.
class Builder {
public:
  /// A function, for `Queue::call`.
  explicit Builder(std::string name, FloatMode mode = FloatMode::Exact);
  /// A hand-scheduled kernel, for `Queue::launch`. With a group size, that is
  /// the only one that it accepts.
  static Builder handScheduled(std::string name,
                               FloatMode mode = FloatMode::Exact,
                               std::optional<Size3> groupSize = {});
  Builder(const Builder &) = default;
  Builder &operator=(const Builder &) = default;

  /// The program, as MLIR text, or else its error. Nothing can be added later.
  Source finish();

  /// The place in your language's source that the next calls come from. Errors
  /// and remarks give it back.
  void setLocation(SourceLocation location);
  /// For the operations that follow.
  void setFloatMode(FloatMode mode);
  /// Reports an error of your own as if it were a misuse.
  void fail(const std::string &message);
  const std::optional<Error> &getError() const;

  //===--- Parameters, in the order of a call's arguments, and results ---===//

  /// `access` is `Read` or `ReadWrite`; `Write` means the latter.
  Array parameter(ScalarType type, const Extents &extents, Access access,
                  const ArrayOptions &options = {});
  Value scalar(ScalarType type, std::string name = {});
  /// Adds a result. It stands outside all loops and branches.
  void result(const Value &value);

  template <typename T>
  Array input(const Extents &extents, const ArrayOptions &options = {}) {
    return parameter(scalarTypeOf<T>(), extents, Access::Read, options);
  }
  /// It may be read too.
  template <typename T>
  Array output(const Extents &extents, const ArrayOptions &options = {}) {
    return parameter(scalarTypeOf<T>(), extents, Access::ReadWrite, options);
  }
  template <typename T>
  Value scalar(std::string name = {}) {
    return scalar(scalarTypeOf<T>(), std::move(name));
  }

  //===--- Values ---===//

  /// Gives a literal a type.
  Value constant(ScalarType type, const Value &literal);
  Value apply(Op op, const Values &operands);
  /// Converts as C++ does. A float must fit the integer that it becomes.
  Value cast(ScalarType type, const Value &x);
  /// The same bits as another type of the same size.
  Value bitcast(ScalarType type, const Value &x);

  template <typename T>
  Value constant(const Value &literal) {
    return constant(scalarTypeOf<T>(), literal);
  }

  //===--- Memory ---===//

  /// A row-major array with no contents yet. It lives until the end of this
  /// loop or branch, and each iteration has its own.
  Array scratch(ScalarType type, const Values &sizes);
  /// A mutable scalar of the type of `initial`, with the same life.
  Variable variable(const Value &initial);

  Value dim(const Array &array, int dimension);
  /// A variable takes no subscripts.
  Value load(const Array &array, const Values &subscripts);
  void store(const Array &array, const Values &subscripts, const Value &value);
  /// `element = op(element, value)` in one step; gives the element as it was.
  Value atomic(const Array &array, const Values &subscripts, Op op,
               const Value &value);
  /// Stores `desired` if the element has the bits of `expected`; gives the
  /// element as it was.
  Value compareAndSwap(const Array &array, const Values &subscripts,
                       const Value &expected, const Value &desired);

  template <typename T>
  Array scratch(const Values &sizes) {
    return scratch(scalarTypeOf<T>(), sizes);
  }
  template <typename T>
  Variable variable(const Value &literal) {
    return variable(constant<T>(literal));
  }

  //===--- Control flow, in begin/end form ---===//

  /// Iterations run in order. Gives the counter.
  Value beginLoop(const Range &range, const Lanes &lanes = {});
  void endLoop();

  /// Promises that the iterations are independent, atomics and reductions
  /// aside. Gives one counter for each range.
  Values beginParallel(const Ranges &ranges, const Lanes &lanes = {});
  void endParallel();

  void beginIf(const Value &condition);
  void beginElse();
  void endIf();

  /// The calls up to `beginDo` compute the condition, before every iteration.
  /// The body may use their values.
  void beginWhile();
  void beginDo(const Value &condition);
  void endWhile();

  /// `variable = op(variable, value)`. In a parallel loop, with a variable from
  /// outside it, this is a reduction: the loop uses one op on that variable,
  /// and does not read it.
  void reduce(const Array &variable, Op op, const Value &value);
  /// The same with a combiner of your own: the calls up to `endCombiner` make
  /// `combined` from the two values that this gives. As a reduction it must be
  /// associative and commutative, and stand once, directly in the loop.
  Values beginCombiner(const Array &variable, const Value &value);
  void endCombiner(const Value &combined);

  //===--- Control flow, with lambdas ---===//

  template <typename Body>
  void loop(const Range &range, const Lanes &lanes, Body &&body) {
    body(beginLoop(range, lanes));
    endLoop();
  }
  template <typename Body>
  void loop(const Range &range, Body &&body) {
    loop(range, {}, body);
  }

  /// `body` takes one `Value` for each range, or all of them as `Values`.
  template <typename Body>
  void parallel(const Ranges &ranges, const Lanes &lanes, Body &&body) {
    spread(body, beginParallel(ranges, lanes), std::index_sequence<0>());
    endParallel();
  }
  template <typename Body>
  void parallel(const Ranges &ranges, Body &&body) {
    parallel(ranges, {}, body);
  }

  template <typename Then>
  void when(const Value &condition, Then &&then) {
    beginIf(condition);
    then();
    endIf();
  }
  template <typename Then, typename Else>
  void when(const Value &condition, Then &&then, Else &&otherwise) {
    beginIf(condition);
    then();
    beginElse();
    otherwise();
    endIf();
  }

  /// `condition` returns a `Value`.
  template <typename Condition, typename Body>
  void loopWhile(Condition &&condition, Body &&body) {
    beginWhile();
    beginDo(condition());
    body();
    endWhile();
  }

  /// `combine` takes two values, and returns one.
  template <typename Combine>
    requires std::is_invocable_v<Combine &, Value, Value>
  void reduce(const Array &variable, Combine &&combine, const Value &value) {
    Values operands = beginCombiner(variable, value);
    endCombiner(combine(operands[0], operands[1]));
  }

  //===--- Hand-scheduled kernels ---===//

  /// Gives an index. The axes are 0, 1 and 2.
  Value query(Query what, int axis = 0);
  /// A row-major array that the work-items of a group share.
  Array local(ScalarType type, const std::vector<int64_t> &sizes);
  /// Waits for the group or the sub-group, all of which must reach it.
  void barrier(Barrier scope = Barrier::Group);
  /// `value` as another work-item of the sub-group has it.
  Value shuffle(Shuffle mode, const Value &value, const Value &n);

  template <typename T>
  Array local(const std::vector<int64_t> &sizes) {
    return local(scalarTypeOf<T>(), sizes);
  }

private:
  friend struct recording::Handles;
  explicit Builder(std::shared_ptr<recording::Recorder> recorder)
      : recorder(std::move(recorder)) {}

  /// Whether a body with this many parameters suits the loop; else it fails.
  bool checkBody(size_t parameters, size_t counters);

  /// Calls `body` with as many counters as it takes.
  template <typename Body, size_t... Position>
  void spread(Body &body, const Values &counters,
              std::index_sequence<Position...>) {
    constexpr size_t count = sizeof...(Position);
    if constexpr (std::is_invocable_v<Body &,
                                      decltype(counters[Position])...>) {
      if (checkBody(count, counters.size()))
        body(counters[Position]...);
    } else if constexpr (count < 8) {
      spread(body, counters, std::make_index_sequence<count + 1>());
    } else {
      body(counters);
    }
  }

  std::shared_ptr<recording::Recorder> recorder;
};

} // namespace multiramp::inline builder

#endif // MULTIRAMP_BUILDER_H
