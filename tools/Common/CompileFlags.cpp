#include "tools/Common/CompileFlags.h"

#include "lib/Support/Errors.h"

using namespace multiramp;
using namespace multiramp::tools;

std::vector<Flag> tools::withCompileFlags(std::span<const Flag> flags) {
  std::vector<Flag> all(flags.begin(), flags.end());
  all.insert(all.end(), std::begin(compileFlags), std::end(compileFlags));
  return all;
}

static Result<FloatMode> parseFloatMode(std::string_view name) {
  constexpr std::pair<std::string_view, FloatMode> modes[] = {
      {"exact", FloatMode::Exact},
      {"contract", FloatMode::Contract},
      {"reassociate", FloatMode::Reassociate},
      {"fast", FloatMode::Fast}};
  for (auto [spelling, mode] : modes)
    if (spelling == name)
      return mode;
  return makeError("unknown mode '{}' for --float-mode; the modes are exact, "
                   "contract, reassociate and fast",
                   name);
}

Result<CompileOptions> tools::readCompileOptions(const CommandLine &line) {
  MULTIRAMP_LET(floatMode, parseFloatMode(line.get("--float-mode", "exact")));
  if (line.has("--runtime-checks") && line.has("--unchecked"))
    return makeError("--runtime-checks and --unchecked exclude each other");
  return CompileOptions{.entry = line.get("--entry"),
                        .checked = line.has("--runtime-checks"),
                        .requestLanes = line.has("--request-lanes"),
                        .flushDenormals = line.has("--flush-denormals"),
                        .asWritten = line.has("--as-written"),
                        .unchecked = line.has("--unchecked"),
                        .floatMode = floatMode,
                        .profile = line.has("--profile"),
                        .noMatrixUnits = line.has("--no-matrix-units")};
}
