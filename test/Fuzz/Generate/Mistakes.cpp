// Small changes to a valid case. The interpreter then decides whether the call
// must fail.

#include "test/Fuzz/Generate/Generate.h"

#include "lib/Support/Numbers.h"

#include <cstring>

namespace multiramp::fuzz {

using llvm::StringRef;

/// The type of each parameter of the entry, as text.
static std::vector<StringRef> listParameterTypes(StringRef program) {
  StringRef header = program.split(text("func.func @", kEntryName, "("))
                         .second.split('\n')
                         .first;
  std::vector<StringRef> types;
  for (StringRef parameter : llvm::drop_begin(llvm::split(header, '%')))
    types.push_back(parameter.split(": ").second);
  return types;
}

// Each of these describes its change, or gives "" if it found no place for one.

static std::string shrinkAnArray(Case &test, Random &random) {
  if (test.inputs.empty())
    return "";
  size_t position = random.between(0, std::ssize(test.inputs) - 1);
  auto *window = std::get_if<Window>(&test.inputs[position]);
  if (!window || window->sizes.empty())
    return "";
  StringRef type = listParameterTypes(test.program)[position];
  size_t dimension = random.between(0, std::ssize(window->sizes) - 1);
  llvm::SmallVector<StringRef> shape;
  type.split('<').second.split(shape, 'x');
  int64_t &size = window->sizes[dimension];
  if (shape[dimension] != "?" || size == 0)
    return "";
  size = random.percent(70) ? size - 1 : random.between(0, size - 1);
  if (!type.contains("strided<"))
    for (size_t k = window->sizes.size(); k-- > 1;)
      window->strides[k - 1] = window->strides[k] * window->sizes[k];
  return text("argument ", position, " is smaller");
}

static int64_t nudge(int64_t value, Random &random) {
  return random.oneOf<int64_t>({value + 1, value + 1, value - 1, value - 1, 0,
                                -1, value + random.between(-9, 40)});
}

static std::string changeAnIndex(Case &test, Random &random) {
  if (test.inputs.empty())
    return "";
  size_t position = random.between(0, std::ssize(test.inputs) - 1);
  auto *number = std::get_if<Number>(&test.inputs[position]);
  if (!number || number->type != ElementType::Index ||
      !llvm::isInt<32>(static_cast<int64_t>(number->bits)))
    return "";
  number->bits = nudge(static_cast<int64_t>(number->bits), random);
  return text("argument ", position, " is changed");
}

static std::string changeATable(Case &test, Random &random) {
  auto tables =
      llvm::filter_to_vector(test.storages, std::mem_fn(&Storage::isTable));
  if (tables.empty())
    return "";
  Storage table = random.pick(tables);
  size_t bytes = byteSize(table.type);
  uint64_t least = uint64_t{1} << (bitWidth(table.type) - 1);
  auto bits = random.oneOf<uint64_t>({0, 0, ~uint64_t{0}, 7, 12, 100, least,
                                      least - 1, (uint64_t{1} << 32) + 1});
  for (int64_t count = random.oneOf<int64_t>({1, 1, 3, table.elements});
       count > 0; --count)
    std::memcpy(&test.memory[table.firstByte +
                             (random.between(0, table.elements - 1) * bytes)],
                &bits, bytes);
  return "a table is changed";
}

static std::vector<size_t> findAll(StringRef program, StringRef words) {
  std::vector<size_t> places;
  for (size_t at = program.find(words); at != StringRef::npos;
       at = program.find(words, at + 1))
    places.push_back(at);
  return places;
}

static std::string changeAConstant(Case &test, Random &random) {
  constexpr StringRef op = "arith.constant ";
  std::vector<size_t> places = findAll(test.program, op);
  if (places.empty())
    return "";
  size_t at = random.pick(places) + op.size();
  auto [digits, type] = StringRef(test.program).substr(at).split(" : ");
  int32_t value = 0;
  if (!type.starts_with("index") || digits.getAsInteger(10, value))
    return "";
  int64_t changed = nudge(value, random);
  // A constant step below 1 is invalid IR, though scf.forall's verifier passes
  // it.
  if (changed < 1 && StringRef(test.program).contains("scf.forall"))
    return "";
  test.program.replace(at, digits.size(), text(changed));
  return "a constant is changed";
}

static std::string loosenAGuard(Case &test, Random &random) {
  auto [from, to] = random.oneOf<std::pair<StringRef, StringRef>>(
      {{"cmpi slt", "cmpi sle"},
       {"cmpi sgt", "cmpi sge"},
       {"cmpi sgt", "cmpi ne"},
       {"cmpi ult", "cmpi slt"},
       {"cmpi sge", "cmpi uge"},
       {"arith.maxsi", "arith.minsi"},
       {"arith.minsi", "arith.maxsi"}});
  std::vector<size_t> places = findAll(test.program, from);
  // In the combiner of a parallel loop, such a change could make order matter.
  if (places.empty() || StringRef(test.program).contains("scf.reduce(") ||
      StringRef(test.program).contains(kExactAttribute))
    return "";
  test.program.replace(random.pick(places), from.size(), to);
  return text("'", from, "' became '", to, "'");
}

using Change = std::string (*)(Case &, Random &);

static void plantOneOf(std::initializer_list<Change> changes, Case &test,
                       Random &random) {
  for (int attempt = 0; attempt < 50 && test.planted.empty(); ++attempt)
    test.planted = random.oneOf(changes)(test, random);
}

void plantMistakeInArguments(Case &test, Random &random) {
  plantOneOf({shrinkAnArray, shrinkAnArray, changeAnIndex, changeAnIndex,
              changeATable},
             test, random);
}

void plantMistake(Case &test, Random &random) {
  if (random.percent(30))
    plantOneOf({changeAConstant, loosenAGuard}, test, random);
  plantMistakeInArguments(test, random);
}

} // namespace multiramp::fuzz
