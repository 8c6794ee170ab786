#include "tools/bench/Peers/Clang.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "lib/Support/Numbers.h"
#include "tools/bench/System.h"
#include "tools/bench/Text.h"

#include <fmt/format.h>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

constexpr const char *kLowering =
    "--scf-forall-to-for --expand-strided-metadata --lower-affine "
    "--convert-scf-to-cf --arith-expand --convert-to-llvm "
    "--reconcile-unrealized-casts";

std::string getTypeInLLVM(ElementType type) {
  constexpr const char *floats[] = {"half", "bfloat", "float", "double"};
  if (!isFloat(type))
    return fmt::format("i{}", bitWidth(type));
  return floats[static_cast<int>(type) - static_cast<int>(ElementType::F16)];
}

/// Writes `@enter` in LLVM IR: it takes the argument block of a CPU artifact,
/// and calls a function that has MLIR's convention.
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

Result<std::string> findFunctionName(const Source &source) {
  constexpr std::string_view prefix = "func.func @";
  size_t at = source.bytes.find(prefix);
  if (at == std::string::npos)
    return makeError("{} has no public function", source.name);
  at += prefix.size();
  return source.bytes.substr(at, source.bytes.find('(', at) - at);
}

/// Leaves the LLVM IR beside the library, for whoever studies a loss.
Result<void> buildLibrary(const Source &source, const std::string &entry,
                          std::vector<std::string> clang,
                          const std::string &path) {
  MULTIRAMP_TRY(writeFile(path + ".mlir", source.bytes));
  std::vector<std::string> lower = splitWords(kLowering);
  lower.insert(lower.begin(), {getLLVMTool("mlir-opt"), path + ".mlir"});
  MULTIRAMP_LET(lowered, runCommand(lower));
  MULTIRAMP_TRY(writeFile(path + ".mlir", lowered));
  MULTIRAMP_LET(ir, runCommand({getLLVMTool("mlir-translate"),
                                "--mlir-to-llvmir", path + ".mlir"}));
  // A definition that the loader could replace is not inlined.
  MULTIRAMP_TRY(writeFile(
      path + ".ll", replaceAll(ir, "\ndefine ", "\ndefine internal ") + entry));
  clang.insert(clang.end(), {path + ".ll", "-o", path, "-lm"});
  MULTIRAMP_TRY(runCommand(clang));
  return {};
}

} // namespace

Result<Contender> bench::bindClang(Suite &suite, const Source &source,
                                   const Operands &operands,
                                   const std::string &target) {
  static const Result<std::string> version =
      runCommand({getLLVMTool("clang"), "--version"});
  MULTIRAMP_TRY(version);
  suite.describe(version->substr(0, version->find('\n')));
  MULTIRAMP_LET(name, findFunctionName(source));
  std::string entry = EntryWriter().write(name, operands.getSignature());
  std::vector<std::string> clang = {getLLVMTool("clang"),
                                    "-O3",
                                    "-march=" +
                                        (target == "host" ? "native" : target),
                                    "-fveclib=libmvec",
                                    "-fPIC",
                                    "-shared",
                                    "-Wno-override-module"};
  std::string recipe = fmt::format("{}{}{}{}{}", *version, kLowering,
                                   fmt::join(clang, " "), source.bytes, entry);
  MULTIRAMP_LET(library, Library::openOrBuild("clang/" + name, recipe,
                                              [&](const std::string &path) {
                                                return buildLibrary(
                                                    source, entry, clang, path);
                                              }));
  MULTIRAMP_LET(function, library.find<cpu::Entry>("enter"));
  return NativeCode{function, library.handle}.bind("Clang", operands);
}
