// The C++ Builder in its begin/end form, on which `multiramp.Builder` and `jit`
// are written. A misuse raises its error at once.

#include "multiramp/Builder.h"
#include "tools/bindings/python/Native/Module.h"

#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>

#include <functional>

namespace multiramp::python {
namespace {

/// A recorded value, or a Python number as a literal.
struct Term {
  operator Value() const { return *value; }
  std::optional<Value> value;
};

} // namespace
} // namespace multiramp::python

// NOLINTBEGIN(readability-identifier-naming)
template <>
struct nanobind::detail::type_caster<multiramp::python::Term> {
  NB_TYPE_CASTER(multiramp::python::Term, const_name("ValueHandle | float"))

  bool from_python(handle source, uint32_t, cleanup_list *) noexcept {
    if (isinstance<multiramp::Value>(source))
      return take<const multiramp::Value *>(source);
    if (PyLong_Check(source.ptr()))
      return take<bool>(source) || take<int64_t>(source) ||
             take<uint64_t>(source);
    return take<double>(source);
  }

  template <typename T>
  bool take(handle source) {
    T taken{};
    if (!try_cast(source, taken, /*convert=*/false))
      return false;
    if constexpr (std::is_pointer_v<T>)
      value.value.emplace(*taken);
    else
      value.value.emplace(taken);
    return true;
  }
};
// NOLINTEND(readability-identifier-naming)

namespace multiramp::python {

using Terms = std::vector<Term>;
using Bounds = std::tuple<Term, Term, Term>;
using Counts = std::vector<int64_t>;

static Values toValues(const Terms &terms) {
  return {terms.begin(), terms.end()};
}

static Range toRange(const Bounds &bounds) {
  const auto &[begin, end, step] = bounds;
  return {range(begin, end, step)};
}

static void raiseError(const Builder &builder) {
  if (const std::optional<Error> &error = builder.getError())
    raise(*error);
}

/// The type that Python passes for a parameter of the Builder, and back.
template <typename T>
struct Passed {
  using Type = T;
  static std::reference_wrapper<const T> convert(const T &given) {
    return given;
  }
};
template <>
struct Passed<Value> {
  using Type = Term;
  static Value convert(const Term &given) { return given; }
};
template <>
struct Passed<Values> {
  using Type = Terms;
  static Values convert(const Terms &given) { return toValues(given); }
};
template <>
struct Passed<Range> {
  using Type = Bounds;
  static Range convert(const Bounds &given) { return toRange(given); }
};
template <>
struct Passed<Ranges> {
  using Type = std::vector<Bounds>;
  static Ranges convert(const Type &given) {
    std::vector<Range> ranges;
    ranges.reserve(given.size());
    for (const Bounds &bounds : given)
      ranges.push_back(toRange(bounds));
    return ranges;
  }
};
template <>
struct Passed<Lanes> {
  using Type = Counts;
  static Lanes convert(const Counts &given) { return {given}; }
};

template <typename Outcome, typename... Parameters>
static auto adapt(Outcome (Builder::*method)(Parameters...)) {
  return
      [method](
          Builder &builder,
          const typename Passed<std::decay_t<Parameters>>::Type &...arguments) {
        auto invoke = [&] {
          return (builder.*method)(
              Passed<std::decay_t<Parameters>>::convert(arguments)...);
        };
        if constexpr (std::is_void_v<Outcome>) {
          invoke();
          raiseError(builder);
        } else {
          std::conditional_t<std::is_same_v<Outcome, Variable>, Array, Outcome>
              outcome = invoke();
          raiseError(builder);
          return outcome;
        }
      };
}

/// Chooses among the overloads of a method, and leaves out its templates.
template <typename Signature>
static auto adaptAs(Signature Builder::*method) {
  return adapt(method);
}

static Array addParameter(Builder &builder, ScalarType type, Counts sizes,
                          Access access, std::string name, Order order,
                          Counts strides, bool noalias) {
  Array array =
      builder.parameter(type, std::move(sizes), access,
                        {std::move(name), order, std::move(strides), noalias});
  raiseError(builder);
  return array;
}

static Array addTable(Builder &builder, ScalarType type, const Counts &sizes,
                      const nb::bytes &elements) {
  Array table = builder.table(
      type, sizes, std::as_bytes(std::span(elements.c_str(), elements.size())));
  raiseError(builder);
  return table;
}

static std::vector<std::variant<Value, Array>>
callFunction(Builder &builder, const Builder &function,
             const std::vector<std::variant<const Array *, Term>> &given) {
  CallOperands arguments;
  for (const auto &argument : given) {
    if (const Term *term = std::get_if<Term>(&argument))
      arguments.emplace_back(Value(*term));
    else
      arguments.emplace_back(*std::get<const Array *>(argument));
  }
  CallOperands returned = builder.call(function, arguments);
  raiseError(builder);
  std::vector<std::variant<Value, Array>> results;
  for (const CallOperand &result : returned) {
    if (result.isArray())
      results.emplace_back(result.getArray());
    else
      results.emplace_back(result.getValue());
  }
  return results;
}

static void bindEnumerations(nb::module_ &module) {
  nb::enum_<Order>(module, "Order", "How an array parameter lies in memory.")
      .value("ROW_MAJOR", Order::RowMajor)
      .value("COLUMN_MAJOR", Order::ColumnMajor)
      .value("STRIDED", Order::Strided);
  nb::enum_<Query>(module, "Query", "What a work-item can ask about its grid.")
      .value("LOCAL_ID", Query::LocalId)
      .value("GROUP_ID", Query::GroupId)
      .value("GLOBAL_ID", Query::GlobalId)
      .value("GROUP_SIZE", Query::GroupSize)
      .value("GROUP_COUNT", Query::GroupCount)
      .value("GLOBAL_SIZE", Query::GlobalSize)
      .value("LANE_ID", Query::LaneId)
      .value("SUBGROUP_ID", Query::SubgroupId)
      .value("SUBGROUP_SIZE", Query::SubgroupSize)
      .value("SUBGROUP_COUNT", Query::SubgroupCount)
      .value("SUBGROUP_ITEMS", Query::SubgroupItems);
  nb::enum_<Barrier>(module, "Barrier", "The work-items that a barrier awaits.")
      .value("GROUP", Barrier::Group)
      .value("SUBGROUP", Barrier::Subgroup);
  nb::enum_<Shuffle>(module, "Shuffle",
                     "Which lane a shuffle reads: lane n, or this lane's id "
                     "xor, minus or plus n.")
      .value("LANE", Shuffle::Lane)
      .value("XOR", Shuffle::Xor)
      .value("UP", Shuffle::Up)
      .value("DOWN", Shuffle::Down);
}

void bindRecorder(nb::module_ &module) {
  bindEnumerations(module);
  nb::class_<Value>(module, "ValueHandle")
      .def_prop_ro("type", [](const Value &self) { return *self.getType(); });
  nb::class_<Array>(module, "ArrayHandle")
      .def_prop_ro("type", &Array::getType)
      .def_prop_ro("rank", &Array::getRank);

  using B = Builder;
  using Type = ScalarType;
  nb::class_<B>(module, "Recorder")
      .def(nb::init<std::string, FloatMode>())
      .def_static("hand_scheduled", &B::handScheduled, "name"_a, "mode"_a,
                  "group_size"_a.none())
      .def_static("function", &B::function)
      .def("finish",
           [](B &self) {
             Source source = self.finish();
             if (source.error)
               raise(*source.error);
             return source;
           })
      .def("set_location",
           [](B &self, const nb::str &file, uint32_t line, uint32_t column) {
             self.setLocation({encodeText(file), line, column});
           })
      .def("set_float_mode", adapt(&B::setFloatMode))
      .def("fail", adapt(&B::fail))
      .def("parameter", addParameter)
      .def("scalar", adaptAs<Value(Type, std::string)>(&B::scalar))
      .def("result", adaptAs<void(const Value &)>(&B::result))
      .def("array_result", adaptAs<void(const Array &)>(&B::result))
      .def("call", callFunction)
      .def("constant", adaptAs<Value(Type, const Value &)>(&B::constant))
      .def("apply", adapt(&B::apply))
      .def("cast", adapt(&B::cast))
      .def("bitcast", adapt(&B::bitcast))
      .def("saturating_cast", adapt(&B::saturatingCast))
      .def("scratch", adaptAs<Array(Type, const Values &)>(&B::scratch))
      .def("variable", adaptAs<Variable(const Value &)>(&B::variable))
      .def("table", addTable)
      .def("dim", adapt(&B::dim))
      .def("load", adapt(&B::load))
      .def("store", adapt(&B::store))
      .def("atomic", adapt(&B::atomic))
      .def("compare_and_swap", adapt(&B::compareAndSwap))
      .def("slice", adapt(&B::slice))
      .def("pick", adapt(&B::pick))
      .def("reshape", adapt(&B::reshape))
      .def("transpose", adapt(&B::transpose))
      .def("reinterpret", adapt(&B::reinterpret))
      .def("begin_loop", adapt(&B::beginLoop))
      .def("end_loop", adapt(&B::endLoop))
      .def("begin_parallel", adapt(&B::beginParallel))
      .def("end_parallel", adapt(&B::endParallel))
      .def("begin_if", adapt(&B::beginIf))
      .def("begin_else", adapt(&B::beginElse))
      .def("end_if", adapt(&B::endIf))
      .def("begin_while", adapt(&B::beginWhile))
      .def("begin_do", adapt(&B::beginDo))
      .def("end_while", adapt(&B::endWhile))
      .def("break_loop", adapt(&B::breakLoop))
      .def("continue_loop", adapt(&B::continueLoop))
      .def("assert_that", adapt(&B::assertThat))
      .def("print", adapt(&B::print))
      .def("reduce",
           adaptAs<void(const Array &, Op, const Value &)>(&B::reduce))
      .def("begin_combiner", adapt(&B::beginJointCombiner))
      .def("end_combiner", adapt(&B::endJointCombiner))
      .def("query", adapt(&B::query))
      .def("local", adaptAs<Array(Type, const Counts &)>(&B::local))
      .def("barrier", adapt(&B::barrier))
      .def("shuffle", adapt(&B::shuffle));
}

} // namespace multiramp::python
