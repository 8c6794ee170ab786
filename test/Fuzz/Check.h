#ifndef MULTIRAMP_TEST_FUZZ_CHECK_H
#define MULTIRAMP_TEST_FUZZ_CHECK_H

#include "multiramp/Device.h"
#include "multiramp/Remark.h"
#include "test/Fuzz/Case.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace multiramp::fuzz {

struct Failure {
  /// The pass or the device at fault.
  std::string stage;
  /// The promise that it broke. Shrinking keeps this and the stage.
  std::string kind;
  std::string detail;
};

/// Counts, by what they count.
using Tally = std::map<std::string, int64_t>;

inline constexpr const char *kElements = "elements accessed";
inline constexpr const char *kElementsInLanes = "elements accessed in lanes";
/// The two above count only the cases that keep their own requests.
inline constexpr const char *kElementsInChosenLanes =
    "elements accessed in lanes that the compiler chose";

struct Verdict {
  /// If set, the scalar program is not well defined, and nothing was checked.
  std::optional<std::string> whyDiscarded;
  std::optional<Failure> failure;
  Tally tally;
};

/// Holds the passes, or a device, to the scalar meaning of a case.
class Checker {
public:
  struct Options {
    /// If set, the JIT is checked on it, in place of the case's passes.
    std::optional<Device> device;
    /// Also fails a request that stays scalar for a dependence in memory which
    /// this run does not have. That may be right: another run may have it.
    bool doubtsDependences = false;
    /// Interprets the IR only after the last pass, unless that fails.
    bool checksLastPassOnly = false;
  };

  explicit Checker(Options options) : options(std::move(options)) {}

  Verdict check(const Case &test);

  /// Null if it does not verify. It lasts until the next `forget`.
  mlir::OwningOpRef<mlir::ModuleOp> parse(llvm::StringRef program);
  /// Frees the types, attributes and locations of earlier cases.
  void forget() { ownContext.reset(); }

private:
  mlir::MLIRContext &context();

  Options options;
  std::unique_ptr<mlir::MLIRContext> ownContext;
};

struct DeviceRun {
  Effects effects;
  std::vector<Remark> remarks;
  /// Why the call failed, if it did.
  std::optional<std::string> error;
};

/// Compiles the case with the JIT, and calls it. An error is the compiler's.
Result<DeviceRun> runOnDevice(const Case &test, const Device &device);

} // namespace multiramp::fuzz

#endif // MULTIRAMP_TEST_FUZZ_CHECK_H
