// The C++ that runtime.md and jit.md quote.

#include "multiramp/Builder.h"
#include "multiramp/JIT.h"
#include "test/Unit/Results.h"

#include <filesystem>

#include <unistd.h>

namespace mr = multiramp;

namespace {

template <typename Result>
auto check(Result &&result) {
  return mr::test::must(std::forward<Result>(result));
}

using Floats = std::vector<float>;

mr::Source buildSaxpy() {
  mr::Builder b("saxpy");
  mr::Value a = b.scalar<float>("a");
  mr::Array x = b.input<float>(1), y = b.output<float>(1);
  b.parallel(y.dim(0), [&](const mr::Value &i) { y(i) += a * x(i); });
  return b.finish();
}

TEST(Snippets, AnArtifactOnAQueue) {
  std::string path = testing::TempDir() + "saxpy-" + std::to_string(getpid());
  check(check(mr::JIT().compile(buildSaxpy(), "vulkan")).save(path));
  Floats hostX = {1, 2}, hostY = {10, 20};

  mr::Device device = check(mr::Device::open("vulkan"));
  mr::Kernel saxpy = check(device.load(check(mr::Artifact::load(path))));
  mr::Queue queue = check(device.createQueue());

  mr::Buffer x = check(device.upload(hostX)), y = check(device.upload(hostY));
  check(queue.call(saxpy, {2.0F, x, y})); // Recorded.
  check(queue.call(saxpy, {0.5F, y, x})); // Recorded, after a barrier.
  std::vector<float> result = check(x.read<float>()); // One submit, and a wait.

  std::filesystem::remove(path);
  EXPECT_EQ(result, (Floats{7, 14}));
  EXPECT_EQ(queue.getStatistics(), (mr::QueueStatistics{2, 1, 1}));
}

TEST(Snippets, AFixedScalar) {
  mr::Device device = check(mr::Device::open("cpu"));
  std::string text = buildSaxpy().bytes;
  auto report = [](const auto &, const std::string &message) {
    FAIL() << message;
  };

  mr::JIT jit;
  mr::Result<mr::Kernel> kernel =
      jit.compile({text, "saxpy.mlir"}, device, {.constants = {{"a", 2}}});
  if (!kernel)
    report(kernel.error().location, kernel.error().message);

  Floats x = {1, 2}, y = {10, 20};
  check(check(device.createQueue()).call(check(kernel), {x, y}));
  EXPECT_EQ(y, (Floats{12, 24}));
}

TEST(Snippets, Launches) {
  constexpr int64_t width = 128, height = 16;
  mr::Builder b = mr::Builder::handScheduled("add");
  mr::Array from = b.input<float>(1), to = b.output<float>(1);
  mr::Value row = b.query(mr::Query::GlobalId, 1);
  mr::Value i = row * width + b.query(mr::Query::GlobalId, 0);
  to(i) += from(i);
  mr::Device device = check(mr::Device::open("cpu"));
  mr::Kernel kernel = check(mr::JIT().compile(b.finish(), device));
  mr::Queue queue = check(device.createQueue());
  Floats in(width * height, 1), out(width * height, 0);

  check(queue.launch(kernel, mr::Grid::ndrange({width, height}), {in, out}));
  check(queue.launch(kernel, mr::Grid::groups({4, 2}, {32, 8}), {in, out}));

  EXPECT_EQ(out, Floats(width * height, 2));
}

// The last two are only compiled. They need another compiler, and CUDA.

[[maybe_unused]] mr::Artifact loadBlur() {
  mr::Artifact blur = check(mr::Artifact::externalFile(
      "vulkan", "blur.spv", "main",
      {mr::Parameter::buffer("in", mr::ElementType::F32, 2, mr::Access::Read),
       mr::Parameter::buffer("out", mr::ElementType::F32, 2, mr::Access::Write),
       mr::Parameter::scalar("width", mr::ElementType::I32)},
      mr::Size3{16, 16}));
  return blur;
}

[[maybe_unused]] void share(const mr::Device &device, uint64_t address,
                            int64_t rows, int64_t columns, uint64_t stream) {
  mr::Buffer tensor = check(device.wrap(
      address, mr::Layout::rowMajor(mr::ElementType::F32, {rows, columns})));
  mr::Queue shared = check(
      device.createQueue({.backend = {{"stream", std::to_string(stream)}}}));
}

} // namespace
