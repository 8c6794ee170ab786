#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"
#include "tools/bench/Ours.h"
#include "tools/bench/Peers/Halide/Library/Pipelines.h"
#include "tools/bench/Peers/Halide/Library/Workloads.h"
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

/// `recipe` and the text of `file` decide the code. `schedule` runs only if no
/// earlier run has left it.
Result<Library> compileAheadOfTime(
    const std::string &name, const std::string &recipe, const std::string &file,
    const HalidePipeline &definition,
    const std::function<void(Halide::Pipeline &, const Halide::Target &)>
        &schedule = {}) {
  Halide::Target target = Halide::get_host_target()
                              .with_feature(Halide::Target::NoAsserts)
                              .with_feature(Halide::Target::NoBoundsQuery);
  MULTIRAMP_LET(text, readSource("tools/bench/Peers/Halide/Library/" + file));
  auto build = [&](const std::string &path) -> Result<void> {
    std::string object = path + ".o";
    Halide::Pipeline pipeline(definition.output);
    if (schedule)
      schedule(pipeline, target);
    pipeline.compile_to_object(object, definition.inputs, "kernel", target);
    MULTIRAMP_TRY(
        runCommand({getLLVMTool("clang"), "-shared", object, "-o", path}));
    std::remove(object.c_str());
    return {};
  };
  return Library::openOrBuild("halide/" + name,
                              recipe + target.to_string() + text.bytes, build);
}

/// A workload's 16-bit integers are unsigned pixels.
Halide::Type typeOf(ElementType type) {
  auto bits = static_cast<int>(bitWidth(type));
  if (isFloat(type))
    return Halide::Float(bits);
  return bits == 16 ? Halide::UInt(bits) : Halide::Int(bits);
}

Halide::Region regionOf(const Halide::Buffer<> &buffer) {
  Halide::Region region;
  for (int k = 0; k < buffer.dimensions(); ++k)
    region.emplace_back(buffer.dim(k).min(), buffer.dim(k).extent());
  return region;
}

Halide::Buffer<> interiorOf(const Halide::Buffer<> &whole) {
  Halide::Runtime::Buffer<> interior = *whole.get();
  for (int k = 0; k < interior.dimensions(); ++k)
    interior.crop(k, 1, interior.dim(k).extent() - 2);
  return {std::move(interior)};
}

/// A workload that starts with a scalar makes that many pairs of sweeps between
/// its two arrays. The result is empty if Halide has no such algorithm.
Result<Action> bindAutoscheduled(const std::string &name,
                                 const Operands &operands,
                                 const Halide::AutoschedulerParams &scheduler) {
  const std::vector<Parameter> &parameters = operands.getSignature().parameters;
  bool hasSteps = !parameters.front().isBuffer;
  std::vector<Halide::Buffer<>> arrays;
  for (size_t n = hasSteps ? 1 : 0; n < parameters.size(); ++n)
    arrays.push_back(view(operands, n, typeOf(parameters[n].type)));
  std::vector<std::vector<Halide::Buffer<>>> calls = {arrays};
  if (hasSteps)
    calls = {{arrays[0], interiorOf(arrays[1])},
             {arrays[1], interiorOf(arrays[0])}};

  std::vector<Halide::ImageParam> inputs;
  for (const Halide::Buffer<> &array :
       std::span(arrays).first(arrays.size() - 1))
    inputs.emplace_back(array.type(), array.dimensions())
        .set_estimates(regionOf(array));
  Halide::Func output = defineWorkload(name, inputs);
  if (!output.defined())
    return Action();
  output.set_estimates(regionOf(calls[0].back()));
  MULTIRAMP_LET(source, readWorkload(name));
  MULTIRAMP_LET(
      library,
      compileAheadOfTime(
          name, scheduler.to_string() + source.bytes, "Workloads.cpp",
          {output, {inputs.begin(), inputs.end()}},
          [&](Halide::Pipeline &pipeline, const Halide::Target &target) {
            pipeline.apply_autoscheduler(target, scheduler);
          }));
  MULTIRAMP_LET(function, library.find<int (*)(void **)>("kernel_argv"));

  int64_t steps = hasSteps ? *operands.get<int64_t>(0) : 1;
  return Action([=, owner = library.handle]() mutable -> Result<void> {
    for (int64_t step = 0; step < steps; ++step)
      for (std::vector<Halide::Buffer<>> &buffers : calls) {
        std::vector<void *> arguments;
        arguments.reserve(buffers.size());
        for (Halide::Buffer<> &buffer : buffers)
          arguments.push_back(buffer.raw_buffer());
        MULTIRAMP_TRY(checkStatus(function(arguments.data())));
      }
    return {};
  });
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
      MULTIRAMP_LET(library,
                    compileAheadOfTime(program.problem, program.toString(),
                                       "Pipelines.cpp", pipeline));
      MULTIRAMP_LET(function, library.find<int (*)(void **)>("kernel_argv"));
      auto bound =
          std::make_shared<BoundKernel>(BoundKernel{library, function});
      bound->addArguments(pipeline, operands);
      return Action([bound] {
        return checkStatus(bound->function(bound->arguments.data()));
      });
    });
  }

  Result<std::vector<Action>>
  bindWorkload(const std::string &name,
               const Operands &operands) const override {
    setenv("HL_NUM_THREADS", "1", /*overwrite=*/1);
    return catchErrors([&]() -> Result<std::vector<Action>> {
      Halide::load_plugin(HALIDE_PLUGINS "/libautoschedule_adams2019.so");
      Halide::load_plugin(HALIDE_PLUGINS "/libautoschedule_mullapudi2016.so");
      const Halide::AutoschedulerParams schedulers[] = {
          {"Adams2019", {{"parallelism", "2"}}},
          {"Mullapudi2016", {{"parallelism", "1"}}}};
      std::vector<Action> runs;
      for (const Halide::AutoschedulerParams &scheduler : schedulers) {
        MULTIRAMP_LET(run, bindAutoscheduled(name, operands, scheduler));
        if (run)
          runs.push_back(run);
      }
      return runs;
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
