// Slices, reshapes, transposes and reinterpretations.
//
// A view is a `memref` op, which the compiler checks. Its type states no size
// or stride, since the passes read those from the ops. A view of a
// reinterpreted array is computed instead, and is checked by assertions.

#include "lib/Builder/Views.h"

#include "lib/Builder/Arithmetic.h"
#include "lib/Builder/Arrays.h"
#include "lib/Builder/ControlFlow.h"
#include "lib/Builder/Messages.h"

#include <algorithm>
#include <numeric>

using namespace multiramp;
using namespace multiramp::recording;

/// It bounds the recursion through the sources of a view.
constexpr size_t maxViewDepth = 256;

static Result<ArrayId> useSource(Recorder &recorder, const Array &array) {
  MULTIRAMP_LET(id, recorder.use(array));
  const ArrayInfo *info = &recorder.program.arrays[id];
  if (info->kind == ArrayKind::Variable)
    return makeError("a view needs an array, not a variable");
  if (info->viewDepth >= maxViewDepth)
    return makeError("views are taken of views deeper than the limit of {}",
                     maxViewDepth);
  return id;
}

/// A computed view, until it is given the type of a memref.
static ArrayId addView(Recorder &recorder, ArrayId source,
                       std::vector<ValueId> sizes, SubscriptMap toSource = {}) {
  const ArrayInfo &info = recorder.program.arrays[source];
  return recorder.addArray(
      {.kind = info.kind,
       .type = info.type,
       .scope = recorder.getScopeId(),
       .description = "a view of " + recorder.getOwner(source).description,
       .sizes = std::move(sizes),
       .source = source,
       .viewDepth = info.viewDepth + 1,
       .toSource = std::move(toSource)});
}

namespace {
/// The text of a view's op, as in "memref.OP %source DETAILS : type LINK type".
struct ViewOp {
  std::string_view name;
  std::string details;
  std::vector<ValueId> operands = {};
  std::string_view link = "to";
};
} // namespace

static ArrayId emitView(Recorder &recorder, ArrayId source,
                        std::vector<ValueId> sizes, const ViewOp &op,
                        bool isRowMajor, std::string type = {}) {
  ArrayId id = addView(recorder, source, std::move(sizes));
  ArrayInfo &view = recorder.program.arrays[id];
  view.isRowMajor = isRowMajor;
  view.memrefType = type.empty()
                        ? spellDynamicType(view, view.sizes.size(), isRowMajor)
                        : std::move(type);
  recorder.emit({fmt::format("{} = memref.{} {}{} : {} {} {}", spellArray(id),
                             op.name, spellArray(source), op.details,
                             recorder.program.arrays[source].memrefType,
                             op.link, view.memrefType),
                 op.operands});
  return id;
}

ArrayId recording::castArray(Recorder &recorder, ArrayId array,
                             const std::string &type, bool isRowMajor) {
  const ArrayInfo &info = recorder.program.arrays[array];
  return info.memrefType == type ? array
                                 : emitView(recorder, array, info.sizes,
                                            {"cast", ""}, isRowMajor, type);
}

ArrayId recording::forgetShape(Recorder &recorder, ArrayId array,
                               bool isRowMajor) {
  const ArrayInfo &info = recorder.program.arrays[array];
  return castArray(recorder, array,
                   spellDynamicType(info, info.sizes.size(), isRowMajor),
                   isRowMajor);
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

namespace {
/// What a view keeps of one dimension. Without a count it drops the dimension.
struct Section {
  size_t dimension;
  ValueId first, step;
  std::optional<ValueId> count;
};
} // namespace

static ArrayId emitSubview(Recorder &recorder, ArrayId source,
                           const Section &section, std::vector<ValueId> sizes) {
  size_t rank = recorder.program.arrays[source].sizes.size();
  std::vector<ValueId> operands(rank, recorder.constant(ScalarType::Index, 0));
  operands[section.dimension] = section.first;
  operands.insert(operands.end(), sizes.begin(), sizes.end());
  std::vector<ValueId> steps(rank, recorder.constant(ScalarType::Index, 1));
  steps[section.dimension] = section.step;
  operands.insert(operands.end(), steps.begin(), steps.end());

  std::vector<char> places(rank, '$'), sizePlaces = places;
  if (!section.count)
    sizePlaces[section.dimension] = '1';
  std::string details =
      fmt::format("[{0}] [{1}] [{0}]", fmt::join(places, ", "),
                  fmt::join(sizePlaces, ", "));
  return emitView(recorder, forgetShape(recorder, source, /*isRowMajor=*/false),
                  std::move(sizes), {"subview", details, operands},
                  /*isRowMajor=*/false);
}

static Result<void> assertWithin(Recorder &recorder, const ArrayInfo &array,
                                 const Section &section) {
  Term first(recorder, section.first),
      size(recorder, array.sizes[section.dimension]);
  Term holds = first.isBelow(size);
  if (section.count) {
    Term count(recorder, *section.count);
    Term last = count.apply(Op::Sub, 1)
                    .apply(Op::Mul, Term(recorder, section.step))
                    .apply(Op::Add, first);
    holds = holds.apply(Op::And, last.isBelow(size));
    holds = holds.apply(Op::And, count.apply(Op::Gt, 0));
    holds = holds.apply(Op::Or, count.apply(Op::Eq, 0));
  }
  return emitAssertion(
      recorder, holds,
      fmt::format("a view is out of bounds in dimension {} of {}",
                  section.dimension, array.description));
}

static Result<ArrayId> takeSection(Recorder &recorder, ArrayId source,
                                   const Section &section) {
  const ArrayInfo &info = recorder.program.arrays[source];
  std::vector<ValueId> sizes = info.sizes;
  auto position = static_cast<ptrdiff_t>(section.dimension);
  if (section.count)
    sizes[position] = *section.count;
  else
    sizes.erase(sizes.begin() + position);
  if (!info.isComputed())
    return emitSubview(recorder, source, section, std::move(sizes));

  MULTIRAMP_TRY(assertWithin(recorder, info, section));
  return addView(
      recorder, source, std::move(sizes),
      [section, position](Recorder &to, std::vector<ValueId> subscripts) {
        if (section.count)
          subscripts[position] = Term(to, subscripts[position])
                                     .apply(Op::Mul, Term(to, section.step))
                                     .apply(Op::Add, Term(to, section.first));
        else
          subscripts.insert(subscripts.begin() + position, section.first);
        return subscripts;
      });
}

static Result<ValueId> countValues(Recorder &recorder,
                                   const IndexRange &range) {
  Term low(recorder, range.begin), high(recorder, range.end),
      step(recorder, range.step);
  if (range.countsDown) {
    std::swap(low, high);
    step = step.like(0).apply(Op::Sub, step);
  } else if (!recorder.getInteger(step)) {
    MULTIRAMP_TRY(emitAssertion(
        recorder, step.apply(Op::Gt, 0),
        "a slice's step must be at least 1, or a negative constant"));
  }
  return ValueId(
      high.apply(Op::Max, low).apply(Op::Sub, low).apply(Op::CeilDiv, step));
}

Array Builder::slice(const Array &array, int dimension, const Range &range) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    MULTIRAMP_LET(source, useSource(*recorder, array));
    MULTIRAMP_TRY(checkDimension(recorder->program.arrays[source], dimension));
    MULTIRAMP_LET(values, useRange(*recorder, range, "a slice"));
    MULTIRAMP_LET(count, countValues(*recorder, values));
    return takeSection(
        *recorder, source,
        {static_cast<size_t>(dimension), values.begin, values.step, count});
  });
}

Array Builder::pick(const Array &array, int dimension, const Value &subscript) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    MULTIRAMP_LET(source, useSource(*recorder, array));
    MULTIRAMP_TRY(checkDimension(recorder->program.arrays[source], dimension));
    MULTIRAMP_LET(first, recorder->useAsIndex(subscript, "a subscript"));
    return takeSection(*recorder, source,
                       {static_cast<size_t>(dimension), first,
                        recorder->constant(ScalarType::Index, 1),
                        std::nullopt});
  });
}

//===----------------------------------------------------------------------===//
// Reshapes
//===----------------------------------------------------------------------===//

namespace {
/// A reshape keeps `before` leading and `after` trailing dimensions. It merges
/// the others into one, which it splits again, so only those must be
/// contiguous.
struct Regrouping {
  /// Neither list is empty.
  Regrouping(std::span<const ValueId> from, std::span<const ValueId> to) {
    size_t most = std::min(from.size(), to.size()) - 1;
    while (before < most && from[before] == to[before])
      ++before;
    while (before + after < most && from.rbegin()[after] == to.rbegin()[after])
      ++after;
  }

  std::span<const ValueId> middleOf(std::span<const ValueId> all) const {
    return all.subspan(before, all.size() - before - after);
  }

  std::vector<ValueId> replaceMiddle(std::span<const ValueId> all,
                                     std::span<const ValueId> middle) const {
    std::vector<ValueId> replaced;
    for (std::span<const ValueId> part :
         {all.first(before), middle, all.last(after)})
      replaced.insert(replaced.end(), part.begin(), part.end());
    return replaced;
  }

  /// As in " [[0], [1, 2]]".
  std::string spellGroups(size_t rank) const {
    std::string text = " [[0";
    for (size_t k = 1; k < rank; ++k)
      text += fmt::format("{}{}",
                          k > before && k < rank - after ? ", " : "], [", k);
    return text + "]]";
  }

  size_t before = 0, after = 0;
};
} // namespace

static Term multiplyAll(Recorder &recorder, std::span<const ValueId> sizes) {
  Term product(recorder, recorder.constant(ScalarType::Index, 1));
  for (ValueId size : sizes)
    product = Term(recorder, size).apply(Op::Mul, product);
  return product;
}

/// Neither has rank 0.
static ArrayId emitReshape(Recorder &recorder, ArrayId array,
                           const std::vector<ValueId> &sizes) {
  const ArrayInfo &info = recorder.program.arrays[array];
  Regrouping groups(info.sizes, sizes);
  bool isRowMajor = info.isRowMajor;
  array = forgetShape(recorder, array, isRowMajor);
  if (std::span merged = groups.middleOf(info.sizes); merged.size() > 1) {
    ValueId count = multiplyAll(recorder, merged);
    array = emitView(
        recorder, array, groups.replaceMiddle(info.sizes, {&count, 1}),
        {"collapse_shape", groups.spellGroups(info.sizes.size()), {}, "into"},
        isRowMajor);
  }
  if (groups.middleOf(sizes).size() == 1)
    return emitView(recorder, array, sizes, {"cast", ""}, isRowMajor);
  std::string details =
      fmt::format("{} output_shape [{}]", groups.spellGroups(sizes.size()),
                  fmt::join(std::vector(sizes.size(), '$'), ", "));
  return emitView(recorder, array, sizes,
                  {"expand_shape", details, sizes, "into"}, isRowMajor);
}

static SubscriptMap mapReshape(const std::vector<ValueId> &from,
                               const std::vector<ValueId> &to) {
  return
      [from, to](Recorder &recorder, const std::vector<ValueId> &subscripts) {
        Regrouping groups(from, to);
        Term position(recorder, recorder.constant(ScalarType::Index, 0));
        for (size_t k = groups.before; k < to.size() - groups.after; ++k) {
          Term passed = Term(recorder, to[k]).apply(Op::Mul, position);
          position = Term(recorder, subscripts[k]).apply(Op::Add, passed);
        }
        std::span<const ValueId> sizes = groups.middleOf(from);
        std::vector<ValueId> digits(sizes.size());
        for (size_t k = sizes.size() - 1; k > 0; --k) {
          // An empty array has no element to reach, but 0 is no divisor.
          Term size = Term(recorder, sizes[k]).apply(Op::Max, 1);
          digits[k] = position.apply(Op::Mod, size);
          position = position.apply(Op::FloorDiv, size);
        }
        digits.front() = position;
        return groups.replaceMiddle(subscripts, digits);
      };
}

/// Whether `sizes` have the product `count`, with no overflow on the way.
static Term haveProduct(Recorder &recorder, std::span<const ValueId> sizes,
                        Term count) {
  Term product = count.like(1),
       holds(recorder, recorder.constant(ScalarType::Bool, 1));
  for (ValueId id : sizes) {
    Term size(recorder, id);
    holds = holds.apply(Op::And, size.apply(Op::Ge, 0));
    product = product.apply(Op::SaturatingMul, size);
  }
  return holds.apply(Op::And, product.apply(Op::Eq, count));
}

static Result<void> checkCounts(Recorder &recorder, const ArrayInfo &array,
                                std::span<const ValueId> sizes) {
  for (ValueId size : sizes)
    if (int64_t known = recorder.getInteger(size).value_or(0); known < 0)
      return makeError("a reshape has the negative size {}", known);
  auto isConstant = [&](ValueId size) {
    return recorder.getInteger(size).has_value();
  };
  if (!std::ranges::all_of(sizes, isConstant) ||
      !std::ranges::all_of(array.sizes, isConstant))
    return {};
  int64_t had = *recorder.getInteger(multiplyAll(recorder, array.sizes));
  int64_t wanted = *recorder.getInteger(multiplyAll(recorder, sizes));
  if (had != wanted)
    return makeError("a reshape makes {} elements out of the {} of {}", wanted,
                     had, array.description);
  return {};
}

/// Gives an array of rank 0 one dimension.
static ArrayId addDimension(Recorder &recorder, ArrayId array) {
  const ArrayInfo &info = recorder.program.arrays[array];
  std::vector<ValueId> sizes = {recorder.constant(ScalarType::Index, 1)};
  if (info.isComputed())
    return addView(recorder, array, sizes,
                   [](Recorder &, const std::vector<ValueId> &) {
                     return std::vector<ValueId>();
                   });
  // The op infers a static size and stride.
  std::string type = spellDynamicType(info, 1, /*isRowMajor=*/false);
  for (int replaced = 0; replaced < 2; ++replaced)
    type[type.find('?')] = '1';
  return emitView(recorder, forgetShape(recorder, array, /*isRowMajor=*/false),
                  sizes, {"expand_shape", " [] output_shape [1]", {}, "into"},
                  /*isRowMajor=*/false, type);
}

static Result<ArrayId> takeReshape(Recorder &recorder, ArrayId array,
                                   const std::vector<ValueId> &sizes) {
  const ArrayInfo &info = recorder.program.arrays[array];
  if (sizes == info.sizes)
    return array;
  if (info.sizes.empty())
    return takeReshape(recorder, addDimension(recorder, array), sizes);
  if (sizes.empty()) {
    ValueId one = recorder.constant(ScalarType::Index, 1);
    MULTIRAMP_LET(row, takeReshape(recorder, array, {one}));
    return takeSection(
        recorder, row,
        {0, recorder.constant(ScalarType::Index, 0), one, std::nullopt});
  }

  // `expand_shape` checks the sizes, where there is one.
  Regrouping groups(info.sizes, sizes);
  if (info.isComputed() || groups.middleOf(sizes).size() == 1) {
    Term count = multiplyAll(recorder, groups.middleOf(info.sizes));
    MULTIRAMP_TRY(emitAssertion(
        recorder, haveProduct(recorder, groups.middleOf(sizes), count),
        "a reshape changes the number of elements of " + info.description));
  }
  return info.isComputed()
             ? addView(recorder, array, sizes, mapReshape(info.sizes, sizes))
             : emitReshape(recorder, array, sizes);
}

Array Builder::reshape(const Array &array, const Values &sizes) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    MULTIRAMP_LET(source, useSource(*recorder, array));
    MULTIRAMP_TRY(checkRank(std::ssize(sizes)));
    std::vector<ValueId> ids;
    for (const Value &size : sizes) {
      MULTIRAMP_LET(id, recorder->useAsIndex(size, "a size"));
      ids.push_back(id);
    }
    MULTIRAMP_TRY(
        checkCounts(*recorder, recorder->program.arrays[source], ids));
    return takeReshape(*recorder, source, ids);
  });
}

//===----------------------------------------------------------------------===//
// Transposes and reinterpretations
//===----------------------------------------------------------------------===//

Array Builder::transpose(const Array &array, const std::vector<int> &order) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    MULTIRAMP_LET(source, useSource(*recorder, array));
    const ArrayInfo &info = recorder->program.arrays[source];
    std::vector<int> identity(info.sizes.size());
    std::iota(identity.begin(), identity.end(), 0);
    std::vector<int> chosen =
        order.empty() ? std::vector(identity.rbegin(), identity.rend()) : order;
    if (!std::ranges::is_permutation(chosen, identity))
      return makeError("[{}] is no order of the {} dimensions of {}",
                       fmt::join(order, ", "), identity.size(),
                       info.description);
    if (chosen == identity)
      return source;

    std::vector<ValueId> sizes;
    sizes.reserve(chosen.size());
    for (int dimension : chosen)
      sizes.push_back(info.sizes[dimension]);
    if (info.isComputed())
      return addView(
          *recorder, source, sizes,
          [chosen](Recorder &, const std::vector<ValueId> &subscripts) {
            std::vector<ValueId> inSource(chosen.size());
            for (size_t k = 0; k < chosen.size(); ++k)
              inSource[chosen[k]] = subscripts[k];
            return inSource;
          });
    std::string map = fmt::format(" (d{}) -> (d{})", fmt::join(identity, ", d"),
                                  fmt::join(chosen, ", d"));
    return emitView(*recorder,
                    forgetShape(*recorder, source, /*isRowMajor=*/false), sizes,
                    {"transpose", map}, /*isRowMajor=*/false);
  });
}

/// The last size of `array`, in elements of `type`.
static Result<ValueId> rescaleRow(Recorder &recorder, const ArrayInfo &array,
                                  ScalarType type) {
  if (array.sizes.empty())
    return makeError(
        "{} has rank 0, so it cannot be viewed as {}, which has another size",
        array.description, nameOf(type));
  Term size(recorder, array.sizes.back());
  if (widthOf(type) < widthOf(array.type))
    return ValueId(size.apply(Op::Mul, widthOf(array.type) / widthOf(type)));

  int64_t ratio = widthOf(type) / widthOf(array.type);
  std::string fault = fmt::format(
      "the last size of {} must be a multiple of {} to view it as {}",
      array.description, ratio, nameOf(type));
  if (std::optional<int64_t> known = recorder.getInteger(size); !known)
    MULTIRAMP_TRY(emitAssertion(
        recorder, size.apply(Op::Mod, ratio).apply(Op::Eq, 0), fault));
  else if (*known % ratio != 0)
    return Error{fault};
  return ValueId(size.apply(Op::FloorDiv, ratio));
}

Array Builder::reinterpret(const Array &array, ScalarType type) {
  return recorder->recordArray([&]() -> Result<ArrayId> {
    MULTIRAMP_TRY(checkType(type));
    MULTIRAMP_LET(source, useSource(*recorder, array));
    const ArrayInfo &info = recorder->program.arrays[source];
    if (type == info.type)
      return source;
    if (type == ScalarType::Bool || info.type == ScalarType::Bool)
      return makeError(
          "bool cannot be reinterpreted, since its bytes hold only 0 or 1");

    std::vector<ValueId> sizes = info.sizes;
    if (widthOf(type) != widthOf(info.type)) {
      MULTIRAMP_LET(size, rescaleRow(*recorder, info, type));
      sizes.back() = size;
    }
    // MLIR's integers have no sign, so the memref serves for both.
    ArrayId view = !info.isComputed() && storageOf(type) == storageOf(info.type)
                       ? emitView(*recorder, source, sizes, {"cast", ""},
                                  info.isRowMajor, info.memrefType)
                       : addView(*recorder, source, sizes);
    recorder->program.arrays[view].type = type;
    return view;
  });
}
