// Builds a program from C++, for `JIT::compile`.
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
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace multiramp::inline builder {

/// Records one function, in the order of the calls.
///
/// No call needs to be checked for errors. The builder keeps the first error,
/// with the location that was set at the time. Later calls do nothing, and
/// `finish` passes the error on.
///
/// A builder is a shared handle, and its values and arrays may outlive it. Only
/// one thread at a time may use a builder or any of its values and arrays.
class Builder {
public:
  /// Starts a function, for `Queue::call`.
  explicit Builder(std::string name, FloatMode mode = FloatMode::Exact);
  /// Starts a hand-scheduled kernel, for `Queue::launch`. If a group size is
  /// given, the kernel accepts only that size.
  static Builder handScheduled(std::string name,
                               FloatMode mode = FloatMode::Exact,
                               std::optional<Size3> groupSize = {});
  /// Starts a function that other builders `call`. Its array parameters take
  /// arrays and views of any layout.
  static Builder function(std::string name, FloatMode mode = FloatMode::Exact);

  Builder(const Builder &) = default;
  Builder &operator=(const Builder &) = default;

  /// Returns the program as MLIR text, or its first error. Nothing can be added
  /// afterwards.
  Source finish();

  /// Sets the position in your language's source that the following calls come
  /// from. Errors and remarks report it.
  void setLocation(SourceLocation location);
  /// Sets the mode of the operations that follow.
  void setFloatMode(FloatMode mode);
  /// Records an error of your own, in the same way as a misuse of the builder.
  void fail(const std::string &message);
  const std::optional<Error> &getError() const;

  //===--- Parameters, in the order of a call's arguments, and results ---===//

  /// `access` is `Read` or `ReadWrite`. `Write` is treated as `ReadWrite`.
  Array parameter(ScalarType type, const Extents &extents, Access access,
                  const ArrayOptions &options = {});
  Value scalar(ScalarType type, std::string name = {});
  /// Adds a result. Call this outside all loops and branches.
  void result(const Value &value);
  /// Adds a result that is an array, which the caller then owns. It holds what
  /// `array` holds when the function ends. A variable gives a scalar result.
  void result(const Array &array);

  /// Calls a builder from `Builder::function`, to which nothing can be added
  /// afterwards, and returns its results. An array among them lives as long as
  /// a scratch array would.
  CallOperands call(const Builder &function, const CallOperands &arguments);

  template <typename T>
  Array input(const Extents &extents, const ArrayOptions &options = {}) {
    return parameter(scalarTypeOf<T>(), extents, Access::Read, options);
  }
  /// Declares an array that the kernel may both write and read.
  template <typename T>
  Array output(const Extents &extents, const ArrayOptions &options = {}) {
    return parameter(scalarTypeOf<T>(), extents, Access::ReadWrite, options);
  }
  template <typename T>
  Value scalar(std::string name = {}) {
    return scalar(scalarTypeOf<T>(), std::move(name));
  }

  //===--- Values ---===//

  /// Gives a literal an explicit type.
  Value constant(ScalarType type, const Value &literal);
  Value apply(Op op, const Values &operands);
  /// Converts as C++ does, except that a float saturates at the limits of an
  /// integer type, and NaN gives 0.
  Value cast(ScalarType type, const Value &x);
  /// Like `cast`, but an integer that `type` cannot hold gives the nearest one
  /// that it can.
  Value saturatingCast(ScalarType type, const Value &x);
  /// Reinterprets the bits of `x` as another type of the same size.
  Value bitcast(ScalarType type, const Value &x);

  template <typename T>
  Value constant(const Value &literal) {
    return constant(scalarTypeOf<T>(), literal);
  }

  //===--- Memory ---===//

  /// Creates a row-major array of zeros. It lives until the end of the
  /// current loop or branch, and each iteration has its own.
  Array scratch(ScalarType type, const Values &sizes);
  /// Creates a mutable scalar with the type of `initial`. It has the same
  /// lifetime as a scratch array.
  Variable variable(const Value &initial);

  /// Creates a read-only, row-major array from a copy of `elements`.
  Array table(ScalarType type, const std::vector<int64_t> &sizes,
              std::span<const std::byte> elements);

  Value dim(const Array &array, int dimension);
  /// To load or store a variable, pass no subscripts.
  Value load(const Array &array, const Values &subscripts);
  void store(const Array &array, const Values &subscripts, const Value &value);
  /// Atomically performs `element = op(element, value)`, and returns the old
  /// value of the element.
  Value atomic(const Array &array, const Values &subscripts, Op op,
               const Value &value);
  /// Stores `desired` if the element has the same bits as `expected`. Returns
  /// the old value of the element.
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

  /// A table of the elements of a contiguous range. By default it has rank 1.
  template <typename Elements>
  Array table(const Elements &elements, std::vector<int64_t> sizes = {}) {
    using T = std::remove_cvref_t<decltype(*std::data(elements))>;
    if (sizes.empty())
      sizes.push_back(std::ssize(elements));
    return table(scalarTypeOf<T>(), sizes, std::as_bytes(std::span(elements)));
  }

  //===--- Views, which share the memory of `array` and stay within it ---===//

  /// The elements whose subscript in `dimension` is one of `range`.
  Array slice(const Array &array, int dimension, const Range &range);
  /// Fixes the subscript in `dimension`, and so has one dimension fewer.
  Array pick(const Array &array, int dimension, const Value &subscript);
  /// The same elements in row-major order, under other sizes. The dimensions
  /// that it merges must be contiguous.
  Array reshape(const Array &array, const Values &sizes);
  /// Dimension `k` of the view is dimension `order[k]` of `array`. An empty
  /// order reverses the dimensions.
  Array transpose(const Array &array, const std::vector<int> &order = {});
  /// The same bytes as elements of `type`, least significant byte first. The
  /// last size changes by the ratio of the element sizes, and must stay whole.
  Array reinterpret(const Array &array, ScalarType type);

  //===--- Control flow, in begin/end form ---===//

  /// Begins a loop whose iterations run in order, and returns its counter.
  Value beginLoop(const Range &range, const Lanes &lanes = {});
  void endLoop();

  /// Begins a loop whose iterations may run at once. It gives the result of
  /// running them in order, except for the order of atomics and reductions.
  /// Plain stores must not meet other iterations' accesses through subscripts
  /// that were loaded. Returns one counter for each range.
  Values beginParallel(const Ranges &ranges, const Lanes &lanes = {});
  void endParallel();

  void beginIf(const Value &condition);
  void beginElse();
  void endIf();

  /// The calls up to `beginDo` compute the condition, which is evaluated before
  /// every iteration. The body may use the values of those calls.
  void beginWhile();
  void beginDo(const Value &condition);
  void endWhile();

  /// Leaves the innermost loop, which must not be parallel.
  void breakLoop();
  /// Skips the rest of this iteration of the innermost loop.
  void continueLoop();

  /// Writes a line to the standard error stream, for debugging on the CPU. Each
  /// `{}` in `format` stands for the next of `values`, and `{{` and `}}` for a
  /// brace.
  void print(const std::string &format, const Values &values = {});

  /// Fails the call with `message` unless `condition` holds. If the arguments
  /// decide the condition, the call is refused before it writes anything.
  void assertThat(const Value &condition, const std::string &message);

  /// Performs `variable = op(variable, value)`. Inside a parallel loop, on a
  /// variable from outside it, this is a reduction. The loop must then use only
  /// one op on that variable, and must not read it.
  void reduce(const Array &variable, Op op, const Value &value);
  /// Like `reduce`, but with a custom combiner. This returns two values, from
  /// which the calls up to `endCombiner` compute `combined`. As a reduction,
  /// the combiner must be associative and commutative, and must appear only
  /// once, directly in the loop body.
  Values beginCombiner(const Array &variable, const Value &value);
  void endCombiner(const Value &combined);
  /// The same for several variables at once, as in an arg-max. This returns two
  /// values for each variable: all left operands, and then all right ones.
  Values beginJointCombiner(const std::vector<Array> &variables,
                            const Values &values);
  void endJointCombiner(const Values &combined);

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

  /// `combine` takes two `Values`, and returns one. Each has one value for each
  /// variable.
  template <typename Combine>
  void reduceJointly(const std::vector<Array> &variables, Combine &&combine,
                     const Values &values) {
    Values operands = beginJointCombiner(variables, values);
    auto middle = operands.begin() + std::ssize(variables);
    endJointCombiner(combine(Values(operands.begin(), middle),
                             Values(middle, operands.end())));
  }

  //===--- Hand-scheduled kernels ---===//

  /// Returns a value of type index. The axes are 0, 1 and 2.
  Value query(Query what, int axis = 0);
  /// Creates a row-major array that the work-items of a group share.
  Array local(ScalarType type, const std::vector<int64_t> &sizes);
  /// Waits for all work-items of the group or the sub-group. Each of them must
  /// reach the barrier.
  void barrier(Barrier scope = Barrier::Group);
  /// Returns the `value` of another work-item in the sub-group.
  Value shuffle(Shuffle mode, const Value &value, const Value &n);

  template <typename T>
  Array local(const std::vector<int64_t> &sizes) {
    return local(scalarTypeOf<T>(), sizes);
  }

private:
  friend struct recording::Handles;
  explicit Builder(std::shared_ptr<recording::Recorder> recorder)
      : recorder(std::move(recorder)) {}

  /// Returns whether a body with this many parameters matches the loop's
  /// counters, and records an error if it does not.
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
