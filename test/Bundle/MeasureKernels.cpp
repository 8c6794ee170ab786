// Times the kernels of test/GPUKernels beside a copy, cuBLAS and PyTorch.

#include "test/Bundle/Bundle.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Numbers.h"
#include "test/Bundle/Cublas.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <sstream>

using namespace multiramp;
using namespace multiramp::test;

namespace {

constexpr const char *kTimedKernels[] = {
    "transpose",   "stencil",    "softmax",   "row_sums",
    "column_sums", "gemv",       "histogram", "prefix_sum",
    "matmul_f32",  "matmul_f16", "matmul_i8"};

/// Floats lie in [0, 1). Zeros would let a chip run at a higher clock.
Result<Buffer> makeRandom(const Device &device, ElementType type,
                          std::vector<int64_t> sizes) {
  MULTIRAMP_LET(buffer, device.allocate(type, std::move(sizes)));
  size_t width = byteSize(type);
  std::vector<std::byte> bytes(buffer.getElementCount() * width);
  std::mt19937_64 random(bytes.size());
  for (size_t at = 0; at < bytes.size(); at += width) {
    uint64_t bits = random();
    if (isFloat(type))
      bits = encodeFloat(type, static_cast<double>(bits % 1024) / 1024);
    std::memcpy(&bytes[at], &bits, width);
  }
  MULTIRAMP_TRY(buffer.writeBytes(bytes));
  return buffer;
}

/// A matrix has `side` rows and columns. A kernel without one gets as many
/// elements in each array.
Result<std::vector<Buffer>>
makeArguments(const Device &device, const Signature &signature, int64_t side) {
  bool hasMatrix = signature.parameters.front().sizes.size() == 2;
  std::vector<Buffer> buffers;
  for (const Parameter &parameter : signature.parameters) {
    std::vector<int64_t> sizes = parameter.sizes;
    std::ranges::replace(sizes, kDynamic, hasMatrix ? side : side * side);
    MULTIRAMP_LET(buffer, makeRandom(device, parameter.type, sizes));
    buffers.push_back(buffer);
  }
  return buffers;
}

std::map<std::string, double> timeTorch(const Bundle &bundle,
                                        const DeviceInfo &device, int side) {
  Result<std::string> output =
      runProgram({"python3", bundle.getPath("time_torch.py"), device.backend,
                  std::to_string(device.index), std::to_string(side)});
  if (!output)
    fmt::print("  no PyTorch for this device\n");
  std::map<std::string, double> seconds;
  std::istringstream lines(output ? *output : "");
  for (std::string name; lines >> name;)
    lines >> seconds[name];
  return seconds;
}

class KernelMeter {
public:
  KernelMeter(const Bundle &bundle, const Device &device, Queue &queue,
              bool isSmall)
      : bundle(bundle), device(device), queue(queue), isSmall(isSmall),
        side(isSmall ? 64 : 4096) {}

  Result<void> run() {
    fmt::print("\n  At {0} x {0}. A ratio above 1 means that ours is faster.\n",
               side);
    if (!isSmall) {
      torch = timeTorch(bundle, device.getInfo(), side);
      if (auto opened = Cublas::open(device.getInfo()))
        cublas = *std::move(opened);
      else
        fmt::print("  no cuBLAS: {}\n", opened.error().message);
    }
    MULTIRAMP_LET(from, makeRandom(device, ElementType::F32, {side, side}));
    MULTIRAMP_LET(to, device.allocate(ElementType::F32, {side, side}));
    MULTIRAMP_LET(seconds, timeOnQueue([&] { return queue.copy(from, to); }));
    copyRate = 2.0 * sizeof(float) * side * side / seconds;

    printRow("kernel", "us", "rate", "copy", "cuBLAS", "PyTorch");
    for (const char *name : kTimedKernels)
      MULTIRAMP_TRY(measure(name));
    return {};
  }

private:
  template <typename... Cells>
  static void printRow(const Cells &...cells) {
    fmt::print("  {:<14}{:>10}{:>16}{:>8}{:>8}{:>9}\n", cells...);
  }

  static std::string toRatio(double ratio) {
    return ratio > 0 ? fmt::format("{:.2f}", ratio) : "";
  }

  /// Several calls share a wait, which may take as long as one of them.
  Result<double> timeCalls(const Work &call, const Work &wait) const {
    int calls = isSmall ? 1 : 10;
    MULTIRAMP_LET(seconds, timeBest(isSmall ? 1 : 20, [&]() -> Result<void> {
                    for (int n = 0; n < calls; ++n)
                      MULTIRAMP_TRY(call());
                    return wait();
                  }));
    return seconds / calls;
  }

  Result<double> timeOnQueue(const Work &call) {
    return timeCalls(call, [&] { return queue.sync(); });
  }

  /// Zero without a time.
  double timeCublas(const std::vector<Buffer> &matrices) const {
    if (!cublas)
      return 0;
    Result<double> seconds = timeCalls(
        [&] {
          return cublas->multiply(matrices[0], matrices[1], matrices[2], side);
        },
        [&] { return cublas->wait(); });
    if (!seconds)
      fmt::print("  {}\n", seconds.error().message);
    return seconds ? *seconds : 0;
  }

  Result<void> measure(const std::string &name) {
    MULTIRAMP_LET(kernel, bundle.load(gpuKernelPrefix + name, device));
    MULTIRAMP_LET(buffers, makeArguments(device, kernel.getSignature(), side));
    std::vector<Argument> arguments(buffers.begin(), buffers.end());
    MULTIRAMP_LET(ours,
                  timeOnQueue([&] { return queue.call(kernel, arguments); }));
    std::string micros = fmt::format("{:.1f}", ours * 1e6);
    std::string besideTorch = toRatio(torch[name] / ours);
    if (name.starts_with("matmul")) {
      printRow(name, micros,
               fmt::format("{:.1f} Top/s", 2e-12 * side * side * side / ours),
               "", toRatio(timeCublas(buffers) / ours), besideTorch);
      return {};
    }
    double bytes = 0;
    for (const Buffer &buffer : buffers)
      bytes += static_cast<double>(buffer.getElementCount() *
                                   byteSize(buffer.getLayout().type));
    printRow(name, micros, fmt::format("{:.1f} GB/s", bytes / ours / 1e9),
             toRatio(bytes / ours / copyRate), "", besideTorch);
    return {};
  }

  const Bundle &bundle;
  const Device &device;
  Queue &queue;
  bool isSmall;
  int side;
  /// In bytes read and written each second.
  double copyRate = 0;
  std::unique_ptr<Cublas> cublas;
  std::map<std::string, double> torch;
};

} // namespace

Result<void> test::measureKernels(const Bundle &bundle, const Device &device,
                                  bool isSmall) {
  MULTIRAMP_LET(queue, device.createQueue());
  return KernelMeter(bundle, device, queue, isSmall).run();
}
