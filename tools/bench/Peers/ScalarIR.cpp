#include "tools/bench/Peers/ScalarIR.h"

#include "lib/Support/Numbers.h"
#include "tools/bench/Text.h"

#include <fmt/format.h>

#include <span>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

std::string getTypeInLLVM(ElementType type) {
  constexpr const char *floats[] = {"half", "bfloat", "float", "double"};
  if (!isFloat(type))
    return fmt::format("i{}", bitWidth(type));
  return floats[static_cast<int>(type) - static_cast<int>(ElementType::F16)];
}

class EntryWriter {
public:
  std::string write(const std::string &callee, const Signature &signature) {
    for (const Parameter &parameter : signature.parameters) {
      if (parameter.isBuffer)
        addDescriptor(parameter);
      else
        arguments.push_back(takeField(getTypeInLLVM(parameter.type)));
    }
    addCall(callee, signature.results);
    return fmt::format("%Block = type {{{}}}\n"
                       "define i32 @enter(ptr %context, ptr %block) {{\n"
                       "{}  ret i32 0\n}}\n",
                       fmt::join(fields, ", "), body);
  }

private:
  /// Gives the value with its type, as an operand is written.
  std::string define(const std::string &type, const std::string &instruction) {
    body += fmt::format("  %v{} = {}\n", ++values, instruction);
    return fmt::format("{} %v{}", type, values);
  }

  std::string takeField(const std::string &type) {
    std::string address = define(
        "ptr", fmt::format("getelementptr %Block, ptr %block, i32 0, i32 {}",
                           fields.size()));
    fields.push_back(type);
    return define(type, fmt::format("load {}, {}", type, address));
  }

  void addDescriptor(const Parameter &parameter) {
    std::string pointer = takeField("ptr");
    arguments.insert(arguments.end(), {pointer, pointer, "i64 0"});
    std::vector<std::string> sizes;
    sizes.reserve(parameter.sizes.size());
    for (int64_t size : parameter.sizes)
      sizes.push_back(size == kDynamic ? takeField("i64")
                                       : fmt::format("i64 {}", size));
    std::vector<std::string> strides(sizes.size(), "i64 1");
    for (size_t dim = sizes.size(); dim-- > 1;)
      strides[dim - 1] =
          define("i64", fmt::format("mul nsw {},{}", strides[dim],
                                    sizes[dim].substr(3)));
    arguments.insert(arguments.end(), sizes.begin(), sizes.end());
    arguments.insert(arguments.end(), strides.begin(), strides.end());
  }

  void addCall(const std::string &callee,
               std::span<const ElementType> results) {
    std::vector<std::string> types;
    for (ElementType type : results)
      types.push_back(getTypeInLLVM(type));
    std::string type = types.empty() ? "void"
                       : types.size() == 1
                           ? types[0]
                           : fmt::format("{{{}}}", fmt::join(types, ", "));
    std::string call = fmt::format("call {} @{}({})", type, callee,
                                   fmt::join(arguments, ", "));
    if (types.empty()) {
      body += "  " + call + "\n";
      return;
    }
    std::string all = define(type, call);
    for (size_t n = 0; n < types.size(); ++n) {
      std::string value =
          types.size() == 1
              ? all
              : define(types[n], fmt::format("extractvalue {}, {}", all, n));
      std::string address = takeField("ptr");
      body += fmt::format("  store {}, {}\n", value, address);
    }
  }

  std::vector<std::string> fields;
  std::vector<std::string> arguments;
  std::string body;
  int values = 0;
};

/// A buffer is passed as two pointers, of which the second is used, an offset,
/// its sizes and its strides.
std::string markParameters(std::string line, const Signature &signature) {
  size_t position = 0;
  for (const Parameter &parameter : signature.parameters) {
    if (parameter.noalias)
      line = replaceAll(line, fmt::format("ptr %{},", position + 1),
                        fmt::format("ptr noalias %{},", position + 1));
    position += parameter.isBuffer ? 3 + 2 * parameter.sizes.size() : 1;
  }
  return replaceAll(line, "define ", "define internal ");
}

/// `number` is that of the line, and names the value that is added.
std::string widenBooleanAccess(const std::string &line, size_t number) {
  std::vector<std::string> words = splitWords(replaceAll(line, ",", " "));
  if (line.find(" = load i1,") != std::string::npos)
    return fmt::format("  %byte{0} = load i8, ptr {1}\n"
                       "  {2} = trunc nuw i8 %byte{0} to i1",
                       number, words[5], words[0]);
  if (line.starts_with("  store i1 "))
    return fmt::format("  %byte{0} = zext i1 {1} to i8\n"
                       "  store i8 %byte{0}, ptr {2}",
                       number, words[2], words[4]);
  return line;
}

} // namespace

std::string bench::makeLikeC(const std::string &ir, const std::string &function,
                             const Signature &signature) {
  std::string edited;
  size_t number = 0;
  for (const std::string &line : splitAt('\n', ir)) {
    bool isHeader = line.starts_with("define ") &&
                    line.find("@" + function + "(") != std::string::npos;
    edited += isHeader ? markParameters(line, signature)
                       : widenBooleanAccess(line, ++number);
    edited += '\n';
  }
  for (const char *op : {"add", "sub", "mul"})
    edited = replaceAll(edited, fmt::format("= {} i64", op),
                        fmt::format("= {} nsw i64", op));
  return edited;
}

std::string bench::writeEntry(const std::string &function,
                              const Signature &signature) {
  return EntryWriter().write(function, signature);
}
