#include "test/Fuzz/Generate/Writer.h"

#include "lib/Support/Numbers.h"

#include <set>

namespace multiramp::fuzz {

using llvm::StringRef;

std::string namesOf(const Values &values) {
  return commas(values, [](const Value &value) { return value.name; });
}

std::string typesOf(const Values &values) {
  return commas(values,
                [](const Value &value) { return toString(value.type); });
}

std::string Writer::newName(std::string type) {
  names.push_back({std::move(type)});
  return text("%", names.size() - 1);
}

Values Writer::newValues(const Values &like) {
  Values values;
  for (const Value &value : like)
    values.push_back(newValue(value.type));
  return values;
}

void Writer::yield(StringRef op, const Values &values) {
  line(op, " ", namesOf(values), values.empty() ? "" : " : ", typesOf(values));
}

std::string Writer::defineAtEntry(std::string type, const std::string &op) {
  std::string &name = entryValues[op];
  if (name.empty()) {
    name = newName(std::move(type));
    names.back().isAtEntry = true;
    prologue += text(name, " = ", op, "\n");
  }
  return name;
}

std::string Writer::defineGlobal(StringRef prefix, StringRef suffix) {
  std::string name = text("@global", declarations.size());
  declarations.push_back(text(prefix, " ", name, suffix, "\n"));
  return name;
}

Value Writer::constant(Number number) {
  std::string type = text(toString(number.type));
  std::string literal = isFloat(number.type)
                            ? "0x" + llvm::utohexstr(number.bits)
                            : text(signExtend(number.type, number.bits));
  return {defineAtEntry(type, text("arith.constant ", literal, " : ", type)),
          number.type};
}

Value Writer::integer(ElementType type, int64_t value) {
  return constant({type, truncateBits(type, value)});
}

Value Writer::number(ElementType type, double value) {
  return isFloat(type) ? constant({type, encodeFloat(type, value)})
                       : integer(type, static_cast<int64_t>(value));
}

std::string Writer::addParameter(const std::string &type, Input input,
                                 StringRef attributes) {
  std::string name = newName(type);
  names.back().isAtEntry = true;
  parameters.push_back(text(name, ": ", type, attributes));
  inputs.push_back(std::move(input));
  return name;
}

Value Writer::argument(Number number) {
  std::string type = text(toString(number.type));
  std::string &name = entryValues[text("argument ", number.bits, type)];
  if (name.empty() || random.percent(30))
    name = addParameter(type, number, "");
  return {name, number.type};
}

std::string Writer::argument(const std::string &type, Window window,
                             bool isNoAlias) {
  return addParameter(type, std::move(window),
                      isNoAlias ? " {llvm.noalias}" : "");
}

Value Writer::unary(StringRef op, const Value &a) {
  return define(a.type, op, " ", a.name, " : ", toString(a.type));
}

Value Writer::binary(StringRef op, const Value &a, const Value &b,
                     StringRef flags) {
  return define(a.type, op, " ", a.name, ", ", b.name, flags, " : ",
                toString(a.type));
}

Value Writer::compare(StringRef predicate, const Value &a, const Value &b) {
  return define(ElementType::I1,
                isFloat(a.type) ? "arith.cmpf " : "arith.cmpi ", predicate,
                ", ", a.name, ", ", b.name, " : ", toString(a.type));
}

Value Writer::select(const Value &condition, const Value &a, const Value &b) {
  return define(a.type, "arith.select ", namesOf({condition, a, b}), " : ",
                toString(a.type));
}

static const char *castName(ElementType from, ElementType to, bool isSigned) {
  bool widens = bitWidth(to) > bitWidth(from);
  if (isFloat(from) && isFloat(to))
    return widens ? "extf" : "truncf";
  if (isFloat(from))
    return isSigned ? "fptosi" : "fptoui";
  if (isFloat(to))
    return isSigned ? "sitofp" : "uitofp";
  if (from == ElementType::Index || to == ElementType::Index)
    return isSigned ? "index_cast" : "index_castui";
  if (!widens)
    return "trunci";
  return isSigned ? "extsi" : "extui";
}

Value Writer::convert(const Value &value, ElementType to, bool isSigned) {
  using enum ElementType;
  ElementType from = value.type;
  if (from == to)
    return value;
  // No one op joins these pairs.
  if ((from == Index && isFloat(to)) || (isFloat(from) && to == Index))
    return convert(convert(value, I64, isSigned), to, isSigned);
  if (isFloat(from) && isFloat(to) && bitWidth(from) == bitWidth(to))
    return convert(convert(value, F32, isSigned), to, isSigned);
  return define(to, "arith.", castName(from, to, isSigned), " ", value.name,
                " : ", toString(from), " to ", toString(to));
}

Values Writer::call(llvm::function_ref<Values()> write) {
  std::string caller = std::exchange(body, "");
  size_t firstLocal = names.size();
  Values returned = write();
  yield("return", returned);
  std::string callee = std::exchange(body, caller);

  // The parameters keep the names that their values have in the caller.
  std::set<size_t> captured;
  for (StringRef rest : llvm::drop_begin(llvm::split(callee, '%')))
    if (size_t k = 0; !rest.consumeInteger(10, k))
      if (k < firstLocal || names[k].isAtEntry)
        captured.insert(k);
  auto declared = [&](size_t k) { return text("%", k, ": ", names[k].type); };
  std::string name = defineGlobal(
      "func.func private", text("(", commas(captured, declared), ") -> (",
                                typesOf(returned), ") {\n", callee, "}"));
  Values results = newValues(returned);
  open(results, "func.call ", name, "(",
       commas(captured, [](size_t k) { return text("%", k); }), ") : (",
       commas(captured, [&](size_t k) { return names[k].type; }), ") -> (",
       typesOf(results), ")");
  return results;
}

void Writer::finish(const Values &results, Case &test) const {
  test.program =
      text(llvm::join(declarations, ""), "func.func @", kEntryName, "(",
           llvm::join(parameters, ", "), ") -> (", typesOf(results), ") {\n",
           prologue, body, "return ", namesOf(results),
           results.empty() ? "" : " : ", typesOf(results), "\n}\n");
  test.inputs = inputs;
}

} // namespace multiramp::fuzz
