#include "test/Fuzz/Report.h"

#include "lib/Support/Errors.h"
#include "lib/Support/Files.h"
#include "tools/Harness/Npy.h"

#include "llvm/Support/FileSystem.h"

namespace multiramp::fuzz {

static tools::Array contentsOf(const Case &test, const Window &window) {
  tools::Array array = {test.storages[window.storage].type,
                        {window.sizes.begin(), window.sizes.end()},
                        {}};
  auto bytes = static_cast<int64_t>(byteSize(array.type));
  const std::byte *first = &test.memory[test.firstByteOf(window)];
  tools::forEachOffset(window.sizes, window.strides, [&](int64_t offset) {
    array.bytes.insert(array.bytes.end(), first + (offset * bytes),
                       first + ((offset + 1) * bytes));
  });
  return array;
}

/// The word that `ir-run` takes for an input. It writes the file, if any.
static Result<std::string> writeInput(const Case &test, size_t position,
                                      const std::string &folder) {
  if (const auto *number = std::get_if<Number>(&test.inputs[position]))
    return tools::Array::scalar(number->type, number->bits).formatElement(0);
  const auto &window = std::get<Window>(test.inputs[position]);
  for (size_t earlier = 0; earlier < position; ++earlier)
    if (const auto *other = std::get_if<Window>(&test.inputs[earlier]))
      if (*other == window)
        return text("same:", earlier);
  std::string path = text(folder, "/arg", position, ".npy");
  MULTIRAMP_TRY(writeFile(path, tools::formatNpy(contentsOf(test, window))));
  return path;
}

/// `ir-run` lays arrays out itself, so a failure may need these to be known.
static std::string describeLayouts(const Case &test) {
  std::string lines;
  for (auto [position, input] : llvm::enumerate(test.inputs))
    if (const auto *window = std::get_if<Window>(&input))
      lines += llvm::formatv(
          "// Argument {0}: storage {1}, offset {2}, sizes "
          "[{3:$[, ]}], strides [{4:$[, ]}]\n",
          position, window->storage, window->offset,
          llvm::make_range(window->sizes.begin(), window->sizes.end()),
          llvm::make_range(window->strides.begin(), window->strides.end()));
  return lines;
}

Result<std::string> writeReproducer(const Case &test, const Failure &failure,
                                    llvm::StringRef device,
                                    const std::string &folder) {
  if (std::error_code error = llvm::sys::fs::create_directories(folder))
    return Error{text("cannot create ", folder, ": ", error.message())};
  std::string path = folder + "/nest.mlir";
  std::string file = text(test.program, "// ", failure.stage, ": ",
                          failure.kind, "\n", describeLayouts(test));
  if (test.asBranches)
    file += "// Given as after mlir-opt --lower-affine --convert-scf-to-cf\n";
  if (!test.planted.empty())
    file += text("// Planted: ", test.planted, "\n");
  if (device == "cpu" && !test.tuning.empty())
    file += text("// ir-compile ", path, " --target=host", test.tuning,
                 " --emit=mlir\n");
  if (device.empty()) {
    file += "// ir-opt " + path;
    for (const Pass &pass : test.passes)
      file += text(" --", pass.name,
                   pass.options.empty() ? "" : "='" + pass.options + "'");
    file += "\n";
  }
  file +=
      text("// ir-run ", path, " --device=", device.empty() ? "cpu" : device,
           test.requestsLanes() ? " --request-lanes" : "", " --check --");
  for (size_t position = 0; position < test.inputs.size(); ++position) {
    MULTIRAMP_LET(word, writeInput(test, position, folder));
    file += " " + word;
  }
  file += "\n";
  MULTIRAMP_TRY(writeFile(path, file));
  return file;
}

} // namespace multiramp::fuzz
