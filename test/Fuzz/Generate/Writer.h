#ifndef MULTIRAMP_TEST_FUZZ_GENERATE_WRITER_H
#define MULTIRAMP_TEST_FUZZ_GENERATE_WRITER_H

#include "test/Fuzz/Case.h"
#include "test/Fuzz/Random.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

namespace multiramp::fuzz {

/// A scalar SSA value.
struct Value {
  std::string name;
  ElementType type;
};
using Values = std::vector<Value>;

/// What `print` makes of each element, with commas between.
template <typename Range, typename Fn>
std::string commas(const Range &range, Fn print) {
  llvm::SmallVector<std::string> parts;
  for (const auto &element : range)
    parts.push_back(text(print(element)));
  return llvm::join(parts, ", ");
}

std::string namesOf(const Values &values);
std::string typesOf(const Values &values);

/// Writes the text of a program, and collects its arguments.
class Writer {
public:
  explicit Writer(Random &random) : random(random) {}

  /// A name for a value that the caller is about to define.
  std::string newName(std::string type);
  Value newValue(ElementType type) {
    return {newName(text(toString(type))), type};
  }
  /// New values of the same types.
  Values newValues(const Values &like);

  template <typename... Parts>
  void line(const Parts &...parts) {
    body += text(parts..., "\n");
  }
  template <typename... Parts>
  Value define(ElementType type, const Parts &...parts) {
    Value result = newValue(type);
    line(result.name, " = ", parts...);
    return result;
  }
  /// Opens an op that has those results, if any.
  template <typename... Parts>
  void open(const Values &results, const Parts &...parts) {
    line(namesOf(results), results.empty() ? "" : " = ", parts...);
  }
  /// A terminator such as `scf.yield`.
  void yield(llvm::StringRef op, const Values &values);

  /// Defines a value at the start of the entry function, once for each `op`.
  std::string defineAtEntry(std::string type, const std::string &op);
  /// Adds a global to the module, and returns its name.
  std::string defineGlobal(llvm::StringRef prefix, llvm::StringRef suffix);

  Value constant(Number number);
  Value integer(ElementType type, int64_t value);
  /// An integer, or the nearest float.
  Value number(ElementType type, double value);
  Value argument(Number number);
  std::string argument(const std::string &type, Window window, bool isNoAlias);

  Value unary(llvm::StringRef op, const Value &a);
  Value binary(llvm::StringRef op, const Value &a, const Value &b,
               llvm::StringRef flags = "");
  Value compare(llvm::StringRef predicate, const Value &a, const Value &b);
  Value select(const Value &condition, const Value &a, const Value &b);
  /// Between any two types.
  Value convert(const Value &value, ElementType to, bool isSigned);

  /// Puts what `write` writes in a function of its own, and calls that.
  Values call(llvm::function_ref<Values()> write);

  /// Fills in the program and the inputs.
  void finish(const Values &results, Case &test) const;

  Random &random;
  /// How often index arithmetic is done in a narrower type.
  int narrowIndexPercent = 0;

private:
  struct Name {
    std::string type;
    bool isAtEntry = false;
  };

  std::string addParameter(const std::string &type, Input input,
                           llvm::StringRef attributes);

  /// Value `k` is called `%k`.
  std::vector<Name> names;
  std::vector<std::string> parameters;
  std::vector<Input> inputs;
  std::map<std::string, std::string> entryValues;
  std::vector<std::string> declarations;
  std::string prologue;
  std::string body;
};

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_GENERATE_WRITER_H
