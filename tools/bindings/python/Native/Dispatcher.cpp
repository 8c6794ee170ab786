// The path of a call to a `jit` function: it finds a compiled variant that
// suits the arguments and the globals, and runs it. Python is asked only for a
// new one.

#include "tools/bindings/python/Native/Call.h"

#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <algorithm>

namespace multiramp::python {

namespace {

/// What a variant is specialized on, for one operand.
uint32_t specializationOf(const Operand &operand) {
  StrideClass strides =
      operand.isArray() ? operand.classifyStrides() : StrideClass::RowMajor;
  return static_cast<uint32_t>(operand.form) |
         static_cast<uint32_t>(strides) << 4 |
         static_cast<uint32_t>(operand.type) << 8 | operand.sizes.size() << 16;
}

/// A name that the function reads from outside itself.
struct Lookup {
  /// The last two are attributes that are quicker to read directly.
  enum class Way : uint8_t { Item, Attribute, Cell, Code };

  static Way chooseWay(nb::handle holder, const nb::str &name,
                       bool isAttribute) {
    std::string_view text = name.c_str();
    if (PyCell_Check(holder.ptr()) && text == "cell_contents")
      return Way::Cell;
    if (PyFunction_Check(holder.ptr()) && text == "__code__")
      return Way::Code;
    return isAttribute ? Way::Attribute : Way::Item;
  }

  /// The object that the name now has. It is null if there is none.
  nb::object fetch() const {
    switch (way) {
    case Way::Item:
      return nb::borrow(PyDict_GetItemWithError(holder.ptr(), name.ptr()));
    case Way::Cell:
      return nb::borrow(PyCell_GET(holder.ptr()));
    case Way::Code:
      return nb::borrow(PyFunction_GET_CODE(holder.ptr()));
    default:
      return nb::getattr(holder, name, nb::handle());
    }
  }

  /// A dictionary, or an object with attributes.
  nb::object holder;
  nb::object name;
  Way way = Way::Item;
  /// Whether its object is passed to the kernel, after the arguments.
  bool isPassed = false;
  /// Otherwise it must be this one.
  nb::object expected;
};

/// An operand's position, and which of its sizes; -1 for an integer's value.
using Factor = std::pair<size_t, int>;
/// A sum of products, which must not be negative.
using Inequality = std::vector<std::pair<int64_t, std::vector<Factor>>>;

bool holds(const Inequality &inequality, std::span<const Operand> operands) {
  __int128 sum = 0;
  for (const auto &[coefficient, factors] : inequality) {
    __int128 product = coefficient;
    for (auto [position, dimension] : factors) {
      const Operand &operand = operands[position];
      std::optional<int64_t> factor =
          dimension < 0 ? operand.getInteger() : operand.sizes[dimension];
      if (!factor ||
          __builtin_mul_overflow(product, __int128{*factor}, &product))
        return false;
    }
    if (__builtin_add_overflow(sum, product, &sum))
      return false;
  }
  return sum >= 0;
}

bool hasWrittenOverlap(std::span<const Operand> operands,
                       std::span<const size_t> written) {
  for (size_t position : written)
    for (size_t other = 0; other < operands.size(); ++other)
      if (other != position && operands[other].isArray() &&
          mayOverlap(operands[position], operands[other]))
        return true;
  return false;
}

/// One compilation of a function, and the calls for which it is right.
struct Variant {
  /// Appends the globals that the kernel takes. Returns false if one that it
  /// has compiled in has changed.
  bool fetchGlobals(Operands &operands, std::vector<nb::object> &kept,
                    CallMemory &memory) const {
    for (const Lookup &lookup : lookups) {
      nb::object object = lookup.fetch();
      if (!lookup.isPassed) {
        if (!object.is(lookup.expected))
          return false;
        continue;
      }
      if (!object.is_valid() || !operands.emplace_back().read(object, memory))
        return false;
      kept.push_back(std::move(object));
    }
    return true;
  }

  bool startsWith(std::span<const Operand> operands) const {
    return operands.size() <= specializations.size() &&
           std::ranges::equal(operands,
                              std::span(specializations).first(operands.size()),
                              {}, specializationOf);
  }

  bool suits(std::span<const Operand> operands, size_t arguments) const {
    auto isTrue = [&](const Inequality &one) { return holds(one, operands); };
    auto isReadOnly = [&](size_t n) { return operands[n].isReadOnly; };
    return std::ranges::equal(operands.subspan(arguments),
                              std::span(specializations).subspan(arguments), {},
                              specializationOf) &&
           std::ranges::all_of(assumed, isTrue) &&
           (missed.empty() || !std::ranges::all_of(missed, isTrue)) &&
           std::ranges::none_of(written, isReadOnly) &&
           hasWrittenOverlap(operands, written) == isForOverlap;
  }

  nb::object run(std::span<const Operand> operands, nb::handle arguments,
                 const std::vector<nb::object> &globals,
                 CallMemory &memory) const {
    KernelCall call(kernel, operands, memory);
    call.callAndWait();
    nb::object results = call.takeResults(asNumPy);
    return assemble.is_none() ? results : assemble(results, arguments, globals);
  }

  PythonKernel kernel;
  std::vector<uint32_t> specializations;
  std::vector<Lookup> lookups;
  /// What the code relies on, and what would have given faster code.
  std::vector<Inequality> assumed, missed;
  std::vector<size_t> written;
  bool isForOverlap = false;
  std::vector<uint8_t> asNumPy;
  /// Makes the function's value from the kernel's results, unless it is None.
  nb::object assemble;
};

/// The base of `multiramp.Function`, which supplies `_bind` and `_specialize`.
struct Dispatcher {
  nb::list variants;
  /// The number of positional parameters; -1 if a call must always be bound.
  Py_ssize_t arity = -1;
};

/// An operand, as Python's translator sees it.
struct OperandInfo {
  OperandForm form;
  ScalarType type;
  bool isReadOnly;
  StrideClass strides;
  std::vector<int64_t> sizes;
};

} // namespace

/// Returns false if an argument is no operand, which `_specialize` reports.
static bool readArguments(nb::handle arguments, Operands &operands,
                          CallMemory &memory) {
  operands.reserve(PyTuple_GET_SIZE(arguments.ptr()));
  for (nb::handle argument : nb::borrow<nb::tuple>(arguments))
    if (!operands.emplace_back().read(argument, memory))
      return false;
  return true;
}

/// Gives the variant for a call, and completes its operands. The variant is
/// null if there is none.
static nb::object findVariant(const Dispatcher &dispatcher, Operands &operands,
                              std::vector<nb::object> &globals,
                              CallMemory &memory) {
  size_t arguments = operands.size();
  // Fetching an attribute may let another thread change the list.
  for (size_t n = 0; n < dispatcher.variants.size(); ++n) {
    nb::object object =
        nb::borrow(PyList_GET_ITEM(dispatcher.variants.ptr(), n));
    const Variant &variant = *nb::inst_ptr<Variant>(object);
    if (variant.startsWith(operands) &&
        variant.fetchGlobals(operands, globals, memory) &&
        variant.suits(operands, arguments))
      return object;
    operands.resize(arguments);
    globals.clear();
  }
  return {};
}

/// Calls `use` with the variant for `arguments`, and with all its operands.
template <typename Use>
static nb::object dispatch(nb::handle self, nb::handle arguments, Use &&use) {
  CallMemory memory;
  Operands operands(&memory);
  std::vector<nb::object> globals;
  nb::object variant;
  if (readArguments(arguments, operands, memory))
    variant =
        findVariant(*nb::inst_ptr<Dispatcher>(self), operands, globals, memory);
  if (!variant.is_valid()) {
    // The new variant is for these very objects, even if a global has changed
    // again in the meantime.
    nb::object made = self.attr("_specialize")(arguments);
    variant = made[0];
    globals = nb::cast<std::vector<nb::object>>(made[1]);
    operands = readOperands(nb::borrow<nb::args>(arguments + made[1]), memory);
  }
  return use(*nb::inst_ptr<Variant>(variant), operands, globals, memory);
}

/// This is the type's slot itself, since a bound `__call__` takes much longer.
static PyObject *callDispatcher(PyObject *self, PyObject *given,
                                PyObject *keywords) {
  try {
    if (!nb::inst_ready(self))
      throw std::runtime_error("the function is not initialized");
    nb::object arguments = nb::borrow(given);
    if (keywords ||
        PyTuple_GET_SIZE(given) != nb::inst_ptr<Dispatcher>(self)->arity)
      arguments = nb::handle(self).attr("_bind")(
          arguments, keywords ? nb::borrow<nb::dict>(keywords) : nb::dict());
    return dispatch(self, arguments,
                    [&](const Variant &variant, const Operands &operands,
                        const std::vector<nb::object> &globals,
                        CallMemory &memory) {
                      return variant.run(operands, arguments, globals, memory);
                    })
        .release()
        .ptr();
  } catch (nb::python_error &error) {
    error.restore();
  } catch (const std::exception &error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  }
  return nullptr;
}

static int traverseDispatcher(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  if (nb::inst_ready(self))
    Py_VISIT(nb::inst_ptr<Dispatcher>(self)->variants.ptr());
  return 0;
}

static int traverseVariant(PyObject *self, visitproc visit, void *arg) {
  Py_VISIT(Py_TYPE(self));
  if (!nb::inst_ready(self))
    return 0;
  const Variant &variant = *nb::inst_ptr<Variant>(self);
  Py_VISIT(variant.assemble.ptr());
  for (const Lookup &lookup : variant.lookups) {
    Py_VISIT(lookup.holder.ptr());
    Py_VISIT(lookup.expected.ptr());
  }
  return 0;
}

static void bindOperands(nb::module_ &module) {
  nb::enum_<OperandForm>(module, "OperandForm")
      .value("PYTHON_NUMBER", OperandForm::PythonNumber)
      .value("NUMPY_NUMBER", OperandForm::NumPyNumber)
      .value("ARRAY", OperandForm::Array);
  nb::enum_<StrideClass>(module, "StrideClass")
      .value("ROW_MAJOR", StrideClass::RowMajor)
      .value("LAST_DENSE", StrideClass::LastDense)
      .value("FIRST_DENSE", StrideClass::FirstDense)
      .value("ANY", StrideClass::Any);
  nb::class_<OperandInfo>(module, "OperandInfo")
      .def(
          "__init__",
          [](OperandInfo *self, nb::handle object) {
            CallMemory memory;
            Operand operand;
            check(operand.read(object, memory));
            new (self)
                OperandInfo{operand.form,
                            operand.type,
                            operand.isReadOnly,
                            operand.classifyStrides(),
                            {operand.sizes.begin(), operand.sizes.end()}};
          },
          nb::arg().none())
      .def_ro("form", &OperandInfo::form)
      .def_ro("type", &OperandInfo::type)
      .def_ro("read_only", &OperandInfo::isReadOnly)
      .def_ro("strides", &OperandInfo::strides)
      .def_ro("sizes", &OperandInfo::sizes);
  module.def("has_written_overlap",
             [](const std::vector<size_t> &written, const nb::args &objects) {
               CallMemory memory;
               return hasWrittenOverlap(readOperands(objects, memory), written);
             });
}

/// A lookup comes as its holder, its name, whether it is an attribute, whether
/// it is passed, and a list that holds the expected object unless there is
/// none.
using LookupFields = std::tuple<nb::object, nb::str, bool, bool, nb::list>;

static void initializeVariant(
    Variant *self, const PythonKernel &kernel, const nb::tuple &objects,
    const std::vector<LookupFields> &lookups, std::vector<Inequality> assumed,
    std::vector<Inequality> missed, std::vector<size_t> written,
    bool isForOverlap, std::vector<uint8_t> asNumPy, nb::object assemble) {
  Variant variant{.kernel = kernel,
                  .assumed = std::move(assumed),
                  .missed = std::move(missed),
                  .written = std::move(written),
                  .isForOverlap = isForOverlap,
                  .asNumPy = std::move(asNumPy),
                  .assemble = std::move(assemble)};
  CallMemory memory;
  for (const Operand &operand :
       readOperands(nb::borrow<nb::args>(objects), memory))
    variant.specializations.push_back(specializationOf(operand));
  for (const auto &[holder, name, isAttribute, isPassed, expected] : lookups)
    variant.lookups.push_back(
        {holder, name, Lookup::chooseWay(holder, name, isAttribute), isPassed,
         expected.empty() ? nb::object() : nb::object(expected[0])});
  new (self) Variant(std::move(variant));
}

void bindDispatcher(nb::module_ &module) {
  bindOperands(module);
  static PyType_Slot variantSlots[] = {
      {Py_tp_traverse, reinterpret_cast<void *>(traverseVariant)}, {}};
  nb::class_<Variant>(module, "Variant", nb::type_slots(variantSlots))
      .def("__init__", initializeVariant, "kernel"_a, "objects"_a, "lookups"_a,
           "assumed"_a, "missed"_a, "written"_a, "is_for_overlap"_a,
           "as_numpy"_a, "assemble"_a.none());

  static PyType_Slot dispatcherSlots[] = {
      {Py_tp_call, reinterpret_cast<void *>(callDispatcher)},
      {Py_tp_traverse, reinterpret_cast<void *>(traverseDispatcher)},
      {}};
  nb::class_<Dispatcher>(module, "Dispatcher", nb::type_slots(dispatcherSlots))
      .def(nb::init<>())
      .def_rw("arity", &Dispatcher::arity)
      .def(
          "add_variant",
          [](Dispatcher &self, nb::handle_t<Variant> variant, size_t limit) {
            if (self.variants.size() >= limit)
              nb::del(self.variants[0]);
            self.variants.append(variant);
          },
          "Drops the oldest variant if there are already `limit`.")
      .def_prop_ro("variant_count",
                   [](const Dispatcher &self) { return self.variants.size(); })
      .def("find_kernel",
           [](nb::handle_t<Dispatcher> self, const nb::tuple &arguments) {
             return nb::cast<PythonKernel>(dispatch(
                 self, arguments, [](const Variant &variant, auto &&...) {
                   return nb::cast(variant.kernel, nb::rv_policy::copy);
                 }));
           });
}

} // namespace multiramp::python
