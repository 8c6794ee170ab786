#include "lib/Support/Errors.h"
#include "tools/bench/Ours.h"
#include "tools/bench/Peers/Halide/Library/Pipelines.h"
#include "tools/bench/System.h"

#include <cstdio>

using namespace multiramp;
using namespace multiramp::bench;

namespace {

template <typename Function>
auto catchErrors(Function function) -> decltype(function()) {
  try {
    return function();
  } catch (const Halide::Error &error) {
    return makeError("Halide: {}", error.what());
  }
}

Result<void> checkStatus(int status) {
  if (status != 0)
    return makeError("Halide's kernel failed with {}", status);
  return {};
}

Halide::Buffer<> view(const Operands &operands, size_t position,
                      Halide::Type type) {
  const std::vector<int64_t> &sizes = operands.getLayout(position).sizes;
  return Halide::Buffer<>(type, operands.get(position),
                          std::vector<int>(sizes.rbegin(), sizes.rend()));
}

/// A kernel that was compiled ahead of time, with its arguments.
struct BoundKernel {
  Library library;
  int (*function)(void **);
  std::vector<Halide::Buffer<>> buffers = {};
  std::vector<void *> arguments = {};

  void addArguments(const HalidePipeline &pipeline, const Operands &operands) {
    const std::vector<Halide::Argument> &inputs = pipeline.inputs;
    for (size_t n = 0; n <= inputs.size(); ++n) {
      if (n < inputs.size() && inputs[n].is_scalar()) {
        arguments.push_back(operands.get(n));
        continue;
      }
      buffers.push_back(
          view(operands, n,
               n < inputs.size() ? inputs[n].type : pipeline.output.type()));
      arguments.push_back(buffers.back().raw_buffer());
    }
  }
};

Result<Library> compileAheadOfTime(const HalideProgram &program,
                                   HalidePipeline pipeline) {
  Halide::Target target = Halide::get_host_target()
                              .with_feature(Halide::Target::NoAsserts)
                              .with_feature(Halide::Target::NoBoundsQuery);
  MULTIRAMP_LET(definitions,
                readSource("tools/bench/Peers/Halide/Library/Pipelines.cpp"));
  auto build = [&](const std::string &path) -> Result<void> {
    std::string object = path + ".o";
    pipeline.output.compile_to_object(object, pipeline.inputs, "kernel",
                                      target);
    MULTIRAMP_TRY(
        runCommand({getLLVMTool("clang"), "-shared", object, "-o", path}));
    std::remove(object.c_str());
    return {};
  };
  return Library::openOrBuild(
      "halide/" + program.problem,
      program.toString() + target.to_string() + definitions.bytes, build);
}

Halide::Callable compileToCallable(const HalideProgram &program) {
  HalidePipeline pipeline = definePipeline(program);
  return pipeline.output.compile_to_callable(pipeline.inputs);
}

class Peer : public HalidePeer {
public:
  Result<Action> bind(const HalideProgram &program,
                      const Operands &operands) const override {
    return catchErrors([&]() -> Result<Action> {
      HalidePipeline pipeline = definePipeline(program);
      MULTIRAMP_LET(library, compileAheadOfTime(program, pipeline));
      MULTIRAMP_LET(function, library.find<int (*)(void **)>("kernel_argv"));
      auto bound =
          std::make_shared<BoundKernel>(BoundKernel{library, function});
      bound->addArguments(pipeline, operands);
      return Action([bound] {
        return checkStatus(bound->function(bound->arguments.data()));
      });
    });
  }

  Result<void> compileInProcess(const HalideProgram &program) const override {
    return catchErrors([&]() -> Result<void> {
      compileToCallable(program);
      return {};
    });
  }

  Result<std::vector<Action>>
  bindSaxpyCallable(const Operands &operands) const override {
    return catchErrors([&]() -> Result<std::vector<Action>> {
      using Floats = Halide::Buffer<float, 1>;
      Halide::Callable callable =
          compileToCallable(listNestedPrograms("saxpy").front());
      float a = *operands.get<float>(0);
      Floats x = view(operands, 1, Halide::Float(32));
      Floats y = view(operands, 2, Halide::Float(32));
      auto typed = callable.make_std_function<float, Floats, Floats>();
      return std::vector<Action>{[=] { return checkStatus(callable(a, x, y)); },
                                 [=] { return checkStatus(typed(a, x, y)); }};
    });
  }
};

} // namespace

const HalidePeer *bench::findHalide(Suite &suite) {
  static const Peer peer;
  suite.describe(fmt::format("Halide {}.{}.{}", HALIDE_VERSION_MAJOR,
                             HALIDE_VERSION_MINOR, HALIDE_VERSION_PATCH));
  return &peer;
}
