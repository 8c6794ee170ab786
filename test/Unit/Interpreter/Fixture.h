#ifndef MULTIRAMP_TEST_UNIT_INTERPRETER_FIXTURE_H
#define MULTIRAMP_TEST_UNIT_INTERPRETER_FIXTURE_H

#include "lib/Interpreter/Interpreter.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/BuiltinOps.h"

#include <gmock/gmock.h>

namespace multiramp::interp {

using testing::ElementsAre;
using testing::HasSubstr;

/// One context for all tests, since loading the dialects is slow.
mlir::MLIRContext &sharedContext();

/// Parses and verifies a module. A test that has a typo fails.
mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef text);

struct Outcome {
  std::vector<int64_t> results;
  /// "LINE: message", and a further such line for each note.
  std::string error;
};

/// Runs @main of the module.
Outcome interpret(mlir::ModuleOp module, llvm::ArrayRef<Argument> arguments,
                  const Options &options = {});
Outcome interpret(llvm::StringRef text, llvm::ArrayRef<Argument> arguments = {},
                  const Options &options = {});

/// The results of a run that must succeed.
std::vector<int64_t> resultsOf(llvm::StringRef text,
                               llvm::ArrayRef<Argument> arguments = {});

/// The error of a function with that body and no results. The body's lines
/// count from 1. It may use the index constants %c0 to %c4, and %a, a
/// `memref<?xi32>` of eight elements.
std::string errorOf(llvm::StringRef body, const Options &options = {});

inline Scalar scalar(int64_t value) { return {static_cast<uint64_t>(value)}; }

/// A row-major array, of rank 1 unless it has `sizes`.
template <typename T>
HostArray arrayOf(std::vector<T> &elements,
                  llvm::ArrayRef<int64_t> sizes = {}) {
  HostArray array = {elements.data(), llvm::to_vector<4>(sizes)};
  if (sizes.empty())
    array.sizes = {static_cast<int64_t>(elements.size())};
  array.strides = mlir::computeStrides(array.sizes);
  return array;
}

} // namespace multiramp::interp

#endif // MULTIRAMP_TEST_UNIT_INTERPRETER_FIXTURE_H
