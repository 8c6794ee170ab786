// Compiles a program for a device, and calls it once.

#include "lib/Support/Errors.h"
#include "multiramp/Artifact.h"
#include "multiramp/Device.h"
#include "tools/Common/CompileFlags.h"
#include "tools/ir-run/Run.h"

#include "llvm/ADT/StringRef.h"

#include <cmath>

using namespace multiramp;
using namespace multiramp::tools;

namespace {

constexpr std::string_view usage =
    "usage: ir-run FILE [FLAG...] -- ARG...\n"
    "       ir-run --list-devices\n\n"
    "Runs FILE, which is MLIR text, bytecode or an artifact, or - for the\n"
    "standard input. An ARG is a number, a .npy file, zeros:SHAPE, "
    "iota:SHAPE,\n"
    "rand:SHAPE (as in rand:64x32), or same:N for the buffer of parameter N.\n";

constexpr Flag flags[] = {
    {"--device", "NAME", "cpu (the default), interp, vulkan, cuda or hip[:N]"},
    {"--entry", "NAME", "the function to call, if there are several"},
    {"--out-dir", "DIR", "write arg<N>.npy and result<N>.npy there"},
    {"--check", "", "compare with the interpreter"},
    {"--tolerance", "X", "the relative error that --check allows floats"},
    {"--explain", "", "print what became of each request and access"},
    {"--strict", "", "fail if a request stays scalar"},
    {"--threads", "N", "the most CPU threads; by default one for each core"},
    {"--no-cache", "", "compile afresh"},
    {"--eager", "", "submit each dispatch alone, and wait for it"},
    {"--repeat", "N", "time N more calls"},
    {"--stats", "", "print times and counts as JSON, on the last line"},
    {"--list-devices", "", "describe each device of this machine"},
};

Result<unsigned> getCount(const CommandLine &line, std::string_view flag,
                          unsigned absent) {
  if (!line.has(flag))
    return absent;
  int count = 0;
  if (llvm::StringRef(line.get(flag)).getAsInteger(10, count) || count < 1)
    return makeError("{} must be a positive integer, not '{}'", flag,
                     line.get(flag));
  return count;
}

Result<std::optional<double>> getTolerance(const CommandLine &line) {
  if (!line.has("--tolerance"))
    return std::optional<double>();
  if (!line.has("--check"))
    return makeError("--tolerance needs --check");
  std::string word = line.get("--tolerance");
  double tolerance = 0;
  if (llvm::StringRef(word).getAsDouble(tolerance) ||
      !std::isfinite(tolerance) || tolerance < 0)
    return makeError("--tolerance must be a number from 0 up, not '{}'", word);
  return std::optional(tolerance);
}

void listDevices() {
  for (const std::string &backend : Device::getBackendNames()) {
    Result<std::vector<DeviceInfo>> devices = Device::list(backend);
    if (!devices) {
      print(fmt::format("{}: none: {}\n", backend, devices.error().message));
      continue;
    }
    for (const DeviceInfo &device : *devices)
      print(llvm::StringRef(device.describe()).rtrim().str() + "\n");
  }
  print("interp: the reference interpreter\n");
}

Result<void> run(const CommandLine &line) {
  if (line.has("--list-devices")) {
    listDevices();
    return {};
  }
  MULTIRAMP_LET(threads, getCount(line, "--threads", 0));
  MULTIRAMP_LET(repeat,
                getCount(line, "--repeat",
                         line.has("--stats") || line.has("--profile") ? 1 : 0));
  MULTIRAMP_LET(tolerance, getTolerance(line));
  MULTIRAMP_LET(options, readCompileOptions(line));
  MULTIRAMP_LET(source, line.readSource());
  if (Artifact::hasMagic(source.bytes))
    for (const Flag &flag : compileFlags)
      if (line.has(flag.name) && flag.name != "--profile")
        return makeError("{} needs the source of a program, not an artifact",
                         flag.name);
  return runProgram({.source = std::move(source),
                     .sourcePath = line.files.front(),
                     .arguments = line.rest,
                     .device = line.get("--device", "cpu"),
                     .compile = std::move(options),
                     .outputFolder = line.get("--out-dir"),
                     .tolerance = tolerance,
                     .threads = threads,
                     .repeat = repeat,
                     .check = line.has("--check"),
                     .explain = line.has("--explain"),
                     .strict = line.has("--strict"),
                     .cache = !line.has("--no-cache"),
                     .eager = line.has("--eager"),
                     .stats = line.has("--stats")});
}

} // namespace

int main(int argc, char **argv) {
  return runTool({"ir-run", usage, withCompileFlags(flags), run}, argc, argv);
}
