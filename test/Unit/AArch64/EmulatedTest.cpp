// Compiles the files of test/Kernels ahead of time for AArch64 processors, runs
// their cases from C under qemu-user, and compares with the interpreter.

#include "lib/Support/Files.h"
#include "multiramp/JIT.h"
#include "test/Unit/AArch64/Emulator.h"
#include "test/Unit/EndToEnd/Cases.h"
#include "test/Unit/Results.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <fmt/format.h>

using namespace multiramp;
using namespace multiramp::test;
using namespace multiramp::tools;

namespace {

struct Sample {
  /// Two files may give their functions one name, so each gets a new one.
  std::string function;
  Source source;
  std::vector<Case> cases;
};

const std::vector<Sample> &getSamples() {
  static const std::vector<Sample> samples = [] {
    std::vector<Sample> all;
    for (const std::string &name : findKernels()) {
      Source source = must(readKernel(name));
      std::string function = fmt::format("kernel{}", all.size());
      std::string_view prefix = "func.func @";
      size_t at = source.bytes.find(prefix) + prefix.size();
      source.bytes.replace(at, source.bytes.find('(', at) - at, function);
      all.push_back({function, source, must(interpretCases(source))});
    }
    return all;
  }();
  return samples;
}

const char *getTypeInC(ElementType type) {
  constexpr const char *names[] = {"bool",    "int8_t",  "int16_t",  "int32_t",
                                   "int64_t", "int64_t", "uint16_t", "uint16_t",
                                   "float",   "double"};
  return names[static_cast<size_t>(type)];
}

/// One C program that runs many cases, so that it is linked and started once.
class EmulatedProgram {
public:
  explicit EmulatedProgram(const std::string &target)
      : target(target), stem(OUTPUT_FOLDER "/" + target + "/") {
    EXPECT_FALSE(llvm::sys::fs::create_directories(stem));
  }

  void add(const Sample &sample) {
    Artifact artifact = must(jit.compile(sample.source, target));
    objects.push_back(stem + sample.function + ".o");
    must(writeFile(objects.back(), artifact.code));
    headers += must(jit.emit(sample.source, target, OutputForm::Header));
    for (const Case &example : sample.cases)
      addCall(sample, artifact.signature, example);
  }

  void link() const {
    must(writeFile(stem + "main.c",
                   fmt::format("#include \"test/Unit/AArch64/driver.inc\"\n{}\n"
                               "int main(void) {{\n{}}}\n",
                               headers, statements)));
    std::vector<std::string> inputs = objects;
    inputs.push_back(stem + "main.c");
    ASSERT_EQ(buildForAArch64(stem + "main", inputs), 0)
        << "the program does not link";
  }

  void runAndCompare(const std::string &cpu) const {
    auto [status, output] = emulate(stem + "main", cpu, input);
    llvm::StringRef rest = output;
    for (auto [sample, example] : calls) {
      SCOPED_TRACE(sample->source.name + ": " + example->line);
      std::vector<Output> actual = example->expected;
      for (Output &left : actual) {
        std::vector<std::byte> &bytes = left.array.bytes;
        ASSERT_GE(rest.size(), bytes.size()) << "the program ended here";
        llvm::copy(rest.take_front(bytes.size()),
                   reinterpret_cast<char *>(bytes.data()));
        rest = rest.drop_front(bytes.size());
      }
      Result<void> same =
          compareOutputs(actual, example->expected, example->tolerance);
      EXPECT_TRUE(same) << same.error().message;
    }
    EXPECT_EQ(status, 0);
  }

private:
  void addCall(const Sample &sample, const Signature &signature,
               const Case &example) {
    std::string before;
    std::string arguments;
    std::string after;
    for (auto [n, parameter] : llvm::enumerate(signature.parameters)) {
      size_t owner = example.inputs[n].sameAs.value_or(n);
      const Array &array = example.inputs[owner].array;
      if (owner == n) {
        before += fmt::format("{} *a{} = take({}); ", getTypeInC(array.type), n,
                              array.bytes.size());
        input.append(reinterpret_cast<const char *>(array.bytes.data()),
                     array.bytes.size());
      }
      arguments += fmt::format(", {}a{}", parameter.isBuffer ? "" : "*", owner);
      for (auto [declared, size] : llvm::zip(parameter.sizes, array.sizes))
        if (declared == kDynamic)
          arguments += fmt::format(", {}", size);
      if (parameter.isBuffer)
        after += fmt::format(" give(a{}, {});", owner, array.bytes.size());
    }
    for (auto [n, type] : llvm::enumerate(signature.results)) {
      before += fmt::format("void *r{} = place({}); ", n, byteSize(type));
      arguments += fmt::format(", r{}", n);
      after += fmt::format(" give(r{}, {});", n, byteSize(type));
    }
    statements += fmt::format("{{ {}if (mr_call_{}(NULL{})) return 1;{} }}\n",
                              before, sample.function, arguments, after);
    calls.emplace_back(&sample, &example);
  }

  JIT jit;
  std::string target;
  std::string stem;
  std::string headers;
  std::string statements;
  std::string input;
  std::vector<std::string> objects;
  std::vector<std::pair<const Sample *, const Case *>> calls;
};

/// Runs the files whose text contains `filter`. `cpu` is qemu's name for one
/// that has what `target` has.
void runKernels(const std::string &target, const std::string &cpu,
                llvm::StringRef filter = "") {
  EmulatedProgram program(target);
  for (const Sample &sample : getSamples())
    if (llvm::StringRef(sample.source.bytes).contains(filter))
      program.add(sample);
  ASSERT_NO_FATAL_FAILURE(program.link());
  program.runAndCompare(cpu);
}

TEST(EmulatedTest, WithDotProducts) {
  runKernels("neoverse-n1", "neoverse-n1");
}

TEST(EmulatedTest, WithMixedDotProductsAndSVE) {
  runKernels("neoverse-v2", "max,sve128=on");
}

TEST(EmulatedTest, BytesWithoutDotProducts) {
  runKernels("cortex-a53", "cortex-a53", "xi8>");
}

} // namespace
